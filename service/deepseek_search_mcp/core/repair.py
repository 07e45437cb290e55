"""Repairs the slightly wrong arguments that models send, where their meaning is plain.

It is pure, and runs before validation. What it cannot repair, it leaves for requests.py to refuse.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..auth.profiles import Tool
from ..content.find import exact_text
from .query import MAX_QUERY_CHARS, shorten_at_word, shorten_query
from .requests import FRESHNESS_DAYS, MAX_COUNT, MAX_QUESTION_CHARS, MIN_CHARS
from .url_repair import repair_url

_FILLERS = {"", "null", "none", "nil", "undefined", "n/a", "<null>", "[masked]", "[redacted]"}
_WHOLE_NUMBER = re.compile(r"([+-]?(?:[0-9]{1,18}|[0-9]{1,3}(?:,[0-9]{3}){1,5}))(?:\.0*)?")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_PERIODS = {
    spelling: period
    for period in FRESHNESS_DAYS
    for spelling in (period, period[0], f"p{period[0]}", *(word + period for word in ("past", "last", "this", "one")))
}
_PERIODS |= {"today": "day", "24h": "day", "7d": "week", "30d": "month"}
_EXACT_FIND = {"pattern", "find"}  # These names for `question` mean its text, and never a regular expression.
_WRAPPERS, _MOST_WRAPPERS = {"input"}, 3  # `input` is both a name for `query` and a common wrapper.
_ANY_PERIOD = {"any", "anytime", "all", "nolimit"}


class Repaired(NamedTuple):
    arguments: dict[str, Any]
    notes: list[str]  # Sentences for the caller. They never repeat a name or a value that the caller sent.


def _simple(name: str) -> str:
    """The same for maxResults, max_results and Max-Results."""
    return re.sub(r"[\s_-]", "", name).lower()


def _text(value: object) -> object:
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return value[0]
    return str(value) if type(value) in (int, float) else value


def _integer(value: object) -> object:
    if isinstance(value, str) and (number := _WHOLE_NUMBER.fullmatch(unicodedata.normalize("NFKC", value).strip())):
        return int(number[1].replace(",", ""))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _max_chars(value: object) -> object:
    value = _integer(value)
    if type(value) is not int:
        return value
    return max(value, MIN_CHARS) if value > 0 else None  # 0 and -1 are common ways to say "no limit".


def _from_json(value: object) -> object:
    """A list or an object that was written as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value, parse_constant=int)
    return value


def _url(value: object) -> object:
    value = _from_json(value)
    hit = value[0] if isinstance(value, list) and len(value) == 1 else value
    if isinstance(hit, dict):  # A whole search hit.
        value = next((hit[key] for key in hit if _simple(key) in ("url", "link", "href", "uri")), value)
    value = _text(value)
    return repair_url(value) if isinstance(value, str) else value


def _period(value: object) -> object:
    if not isinstance(value, str):
        return value
    return None if _simple(value) in _ANY_PERIOD else _PERIODS.get(_simple(value), value)


def _short_query(value: object) -> object:
    return shorten_query(value) if isinstance(value, str) and len(value) > MAX_QUERY_CHARS else value


def _short_question(value: object) -> object:
    is_too_long = isinstance(value, str) and len(value) > MAX_QUESTION_CHARS
    if is_too_long and (text := str(value)).startswith('"') and text.endswith('"'):  # It stays an exact find.
        return f'"{shorten_at_word(text[1:-1], MAX_QUESTION_CHARS - 2)}"'
    return shorten_at_word(str(value), MAX_QUESTION_CHARS) if is_too_long else value


def _quoted(value: object) -> object:
    text = _text(value)
    is_bare = isinstance(text, str) and text.strip() and exact_text(text) is None
    return f'"{text}"' if is_bare else text


def _clamped_count(value: object) -> object:
    if type(value) is not int:
        return value
    return None if value == 0 else min(max(value, 1), MAX_COUNT)


def _boolean(value: object) -> object:
    return _BOOLEANS.get(str(value).strip().lower(), value) if isinstance(value, str | int) else value


@dataclass(frozen=True, kw_only=True)
class _Argument:
    aliases: str  # Other tools' names for it. If several are given, the first wins.
    required: bool = False
    read: Callable[[object], object] = lambda value: value  # Keeps the meaning. Returns None for "unset".
    adjust: Callable[[object], object] = lambda value: value  # Changes the meaning, so the caller gets the `note`.
    note: str = ""
    only_if_lenient: bool = False  # Whether `adjust` needs MCP_LENIENT_ARGUMENTS.
    is_listed: bool = True  # Whether the tool's schema has it.


_MAX_CHARS = _Argument(aliases="max_length max_characters max_content_length max_output_chars", read=_max_chars)
_ARGUMENTS: dict[Tool, dict[str, _Argument]] = {
    "search": {
        "query": _Argument(
            aliases="q search_query queries search_term keywords keyword search question prompt text input",
            required=True,
            read=_text,
            adjust=_short_query,
            note=f"`query` was shortened to {MAX_QUERY_CHARS} characters.",
            only_if_lenient=True,
        ),
        "count": _Argument(
            aliases="max_results num_results limit n_results number_of_results top_k top_n num n k",
            read=_integer,
            adjust=_clamped_count,
            note=f"`count` must be 1 to {MAX_COUNT}, so it was changed.",
            only_if_lenient=True,
        ),
        "freshness": _Argument(aliases="time_range recency search_recency_filter", read=_period),
        "need_content": _Argument(
            aliases="include_content include_raw_content with_content",
            adjust=_boolean,
            note="`need_content` was read as a boolean.",
            only_if_lenient=True,
        ),
        "max_chars": _MAX_CHARS,
        "include_domains": _Argument(aliases="allowed_domains site sites domains", read=_from_json, is_listed=False),
        "exclude_domains": _Argument(aliases="blocked_domains excluded_domains", read=_from_json, is_listed=False),
    },
    "fetch": {
        "url": _Argument(aliases="urls uri link href page_url target_url address id", required=True, read=_url),
        "question": _Argument(
            aliases="pattern find prompt query q objective",
            read=_text,
            adjust=_short_question,
            note=f"`question` was shortened to {MAX_QUESTION_CHARS} characters.",
        ),
        "offset": _Argument(aliases="start_index start start_offset start_char", read=_integer),
        "max_chars": _MAX_CHARS,
    },
}
# For each tool, every accepted name with its argument, in order of precedence.
_NAMES = {
    tool: {_simple(alias): name for name, argument in arguments.items() for alias in (name, *argument.aliases.split())}
    for tool, arguments in _ARGUMENTS.items()
}


def repair(tool: Tool, given: Mapping[str, Any], lenient: bool) -> Repaired:
    values, has_ignored = _by_real_name(tool, _unwrapped(tool, given))
    repaired = Repaired({}, [])
    if has_ignored:
        listed = (name for name, argument in _ARGUMENTS[tool].items() if argument.is_listed)
        repaired.notes.append(f"An unknown argument was ignored. Arguments: {', '.join(listed)}.")
    for name, given_value in values.items():
        argument = _ARGUMENTS[tool][name]
        value = argument.read(given_value)
        if lenient or not argument.only_if_lenient:
            adjusted = argument.adjust(value)
            if adjusted != value or type(adjusted) is not type(value):
                repaired.notes.append(argument.note)
                value = adjusted
        if value is not None and (argument.required or not _is_filler(value)):
            repaired.arguments[name] = value
    return repaired


def _unwrapped(tool: Tool, given: Mapping[str, Any]) -> Mapping[str, Any]:
    """Some models put the arguments into one more object, as in {"arguments": {"query": "a"}}."""
    names, required = _NAMES[tool], next(iter(_ARGUMENTS[tool]))

    def has_required(arguments: Mapping[str, Any]) -> bool:
        return any(names.get(_simple(key)) == required and _simple(key) not in _WRAPPERS for key in arguments)

    for _ in range(_MOST_WRAPPERS):
        if required in given or has_required(given):
            break
        objects = {key: inner for key, value in given.items() if isinstance(inner := _from_json(value), dict)}
        if len(objects) != 1:
            break
        ((wrapper, inner),) = objects.items()
        if _simple(wrapper) in names and not any(_simple(key) in names for key in inner):
            break  # It is an argument whose text happens to be JSON.
        given = {key: value for key, value in given.items() if key != wrapper and value != tool} | inner
    return given


def _by_real_name(tool: Tool, given: Mapping[str, Any]) -> tuple[dict[str, Any], bool]:
    """Returns the values under their arguments' names, and whether any had to be ignored."""
    arguments, names = _ARGUMENTS[tool], _NAMES[tool]
    known = [key for key in given if key in arguments]
    if len(known) < len(given):
        aliases = [key for key in given if key not in arguments and _simple(key) in names]
        known += sorted(aliases, key=lambda key: list(names).index(_simple(key)))
    values: dict[str, Any] = {}
    has_ignored = len(known) < len(given)
    for key in known:
        name, value = key if key in arguments else names[_simple(key)], given[key]
        value = _quoted(value) if name == "question" and _simple(key) in _EXACT_FIND else value
        # "null" is a real query, so only an empty value leaves a required argument unset.
        is_unset = value in (None, "", []) if arguments[name].required else _is_filler(value)
        if not is_unset and values.setdefault(name, value) != value:
            has_ignored = True
    return values, has_ignored


def _is_filler(value: object) -> bool:
    return value.strip().lower() in _FILLERS if isinstance(value, str) else value in (None, [], {})
