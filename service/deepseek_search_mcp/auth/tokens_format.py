"""Reads and checks the JSON document that lists the profiles and their tokens."""

import json
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ..config.money import Amount, optional_millionths
from ..config.secret import Secret, is_header_safe
from ..config.sites import SITES_RULE, parse_sites, split_list
from .profiles import (
    MIN_TOKEN_CHARS,
    NAME_RULE,
    TOOLS,
    Grant,
    Group,
    Profile,
    ProfileRegistry,
    Tool,
    digest,
    normal_name,
)

GROUPS_KEY = "@groups"  # No profile can have this name.
_ENTRY_RULE = 'an entry of "tokens" is a token, or an object with "sha256" (64 hex digits) and an optional "expires"'
_AMOUNT_RULE = "an amount from 0, with at most 6 decimals"
EXPIRY_RULE = "a date such as 2027-01-31, or a time with its zone, such as 2027-01-01T00:00:00Z"

_as_list = BeforeValidator(lambda value: split_list(value) if isinstance(value, str) else value)


def _whole(least: int) -> Any:
    return Field(None, strict=True, ge=least, le=10**9, description=f"a whole number from {least}")


class _Budgets(BaseModel):
    """A field's description is the rule that an error states."""

    model_config = ConfigDict(extra="forbid")

    daily_budget: Amount | None = Field(None, description=_AMOUNT_RULE)
    monthly_budget: Amount | None = Field(None, description=_AMOUNT_RULE)


Model = TypeVar("Model", bound=_Budgets)


class _Entry(_Budgets):
    tokens: list[Any] = Field(description="a list, empty for a revoked profile")
    requests_per_minute: int | None = _whole(1)
    max_concurrency: int | None = _whole(1)
    max_output_chars: int | None = _whole(500)
    # An empty list of tools or of allowed sites could mean all or none, so it is refused.
    tools: Annotated[frozenset[Tool] | None, _as_list] = Field(
        None, min_length=1, description='a list of "search", "fetch" or both'
    )
    allowed_sites: Annotated[list[str], _as_list, Field(min_length=1), AfterValidator(parse_sites)] | None = Field(
        None, description=f"a list of one or more {SITES_RULE}"
    )
    blocked_sites: Annotated[list[str], _as_list, AfterValidator(parse_sites)] | None = Field(
        None, description=f"a list of {SITES_RULE}"
    )
    note: str | None = Field(None, max_length=500, description="a text of at most 500 characters")
    group: Annotated[str, AfterValidator(normal_name)] | None = Field(None, description=f"a name, and {NAME_RULE}")
    paused: bool = Field(False, strict=True, description="true or false")


def parse_number(text: str) -> float:
    """A script may write 60 as 60.0."""
    return int(number) if (number := float(text)).is_integer() else number


def read_document(source: Secret) -> dict[str, Any]:
    def no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        counts = Counter(unicodedata.normalize("NFC", key) for key, _ in pairs)
        for key, count in counts.items():
            if count > 1:
                raise source.error(f"the same name or key{_quoted(key)} appears twice; remove or rename one of them")
        return dict(pairs)

    try:
        document = json.loads(source.read(), object_pairs_hook=no_repeats, parse_float=parse_number)
    except json.JSONDecodeError as error:
        raise source.error(
            f"not JSON at line {error.lineno}, column {error.colno}; use UTF-8 and straight double quotes, "
            "with no comments, full-width punctuation or trailing comma"
        ) from None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise source.error('must be a JSON object such as {"alice": "<token>"}')
    return document


def parse_registry(document: dict[str, Any], source: Secret, zone: tzinfo) -> ProfileRegistry:
    """`zone` is where an expiry that is only a date ends."""
    registry, profiles = ProfileRegistry({}, {}, {}), {key: document[key] for key in document if key != GROUPS_KEY}
    problems = [] if profiles else ["there are no profiles; add one with `deepseek-search-mcp token add NAME`"]
    if not isinstance(groups := document.get(GROUPS_KEY, {}), dict):
        raise source.error(f'"{GROUPS_KEY}" must be an object such as {{"sales": {{"monthly_budget": 100}}}}')
    for position, (name, value) in enumerate(groups.items(), 1):
        try:
            budgets, name = _parse(_Budgets, value), normal_name(name)
            registry.groups[name] = Group(
                name, *map(optional_millionths, (budgets.daily_budget, budgets.monthly_budget))
            )
        except ValueError as error:
            problems.append(f"group {position}{_quoted(name)}: {error}")
    for position, (name, value) in enumerate(profiles.items(), 1):
        try:
            _add_profile(registry, name, value, zone)
        except ValueError as error:
            problems.append(f"profile {position}{_quoted(name)}: {error}")
    if problems:
        raise source.error(*problems)
    return registry


def _quoted(name: str) -> str:
    """The name for use in a message. A long one is left out, because it could be a token in the wrong place."""
    return f" ({name})" if 0 < len(name) < 24 and name.isprintable() else ""


def _add_profile(registry: ProfileRegistry, name: str, value: object, zone: tzinfo) -> None:
    entry = _parse(_Entry, {"tokens": [value]} if isinstance(value, str) else value)
    profile = Profile(
        name=normal_name(name),
        requests_per_minute=entry.requests_per_minute,
        max_concurrency=entry.max_concurrency,
        daily_budget=optional_millionths(entry.daily_budget),
        monthly_budget=optional_millionths(entry.monthly_budget),
        max_output_chars=entry.max_output_chars,
        tools=entry.tools or frozenset(TOOLS),
        allowed_sites=frozenset(entry.allowed_sites or ()),
        blocked_sites=frozenset(entry.blocked_sites or ()),
        note=entry.note or "",
        group=registry.groups.setdefault(entry.group, Group(entry.group)) if entry.group else None,
        is_paused=entry.paused,
    )
    registry.profiles[profile.name] = profile
    for token in entry.tokens:
        token_digest, expires = parse_token(token, zone)
        if token_digest in registry.grants:
            raise ValueError(
                "the same token appears twice, as plain text or as a hash; give each profile its own token"
            )
        registry.grants[token_digest] = Grant(profile, expires)


def check_fields(fields: dict[str, Any]) -> None:
    """Raises ValueError, with the rule, if one of a profile's fields is invalid."""
    _parse(_Entry, {"tokens": [], **fields})


def _parse(model: type[Model], value: object) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        place = error.errors()[-1]["loc"]
    if not place:
        raise ValueError('give a token, or an object with "tokens"' if model is _Entry else "give an object")
    if field := model.model_fields.get(key := str(place[0])):
        raise ValueError(f'"{key}" must be {field.description}')
    raise ValueError(f"unknown key{_quoted(key)}; the keys are {', '.join(model.model_fields)}")


def parse_token(entry: object, zone: tzinfo) -> tuple[str, datetime | None]:
    """An entry of `tokens` as its digest and expiry."""
    if isinstance(entry, str):
        if len(entry) < MIN_TOKEN_CHARS or not is_header_safe(entry):
            raise ValueError(
                f"a token is at least {MIN_TOKEN_CHARS} characters of printable ASCII without spaces; "
                "`openssl rand -hex 32` makes one"
            )
        return digest(entry), None
    if not isinstance(entry, dict) or entry.keys() - {"sha256", "expires"}:
        raise ValueError(f"{_ENTRY_RULE}, with no unknown key")
    sha256, expires = entry.get("sha256"), entry.get("expires")
    if not isinstance(sha256, str) or not re.fullmatch("[0-9a-fA-F]{64}", sha256):
        raise ValueError(_ENTRY_RULE)
    return sha256.lower(), None if expires is None else parse_expiry(expires, zone)


def parse_expiry(text: object, zone: tzinfo) -> datetime:
    if isinstance(text, str):
        with suppress(ValueError):
            return datetime.combine(date.fromisoformat(text), time(23, 59, 59), zone)
        with suppress(ValueError):
            if (moment := datetime.fromisoformat(text)).tzinfo:
                return moment
    raise ValueError(f'"expires" must be {EXPIRY_RULE}')
