"""DeepSeek's replies, read into results."""

import json
import re
import string
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

from ..content.clean import clean
from ..core.addresses import page_address
from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from ..core.results import Hit, Page, merge_hits

BEIJING = timezone(timedelta(hours=8))
_CURRENCY = re.compile("[A-Z]{3}")
_AMOUNT = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?")
_ESCAPING_BACKSLASH = re.compile(rf"\\(?=[{re.escape(string.punctuation)}])")
_OTHER_BACKSLASH = re.compile(rf"\\(?![{re.escape(string.punctuation)}])")
_PUNCTUATION = re.compile(rf"(\\?)[{re.escape(string.punctuation)}]")
_SAMPLED_CHARS = 10_000  # On each side of its first backslash, that is enough to tell whether a page is escaped.


@dataclass(frozen=True)
class Balance:
    is_available: bool  # Whether it is enough for calls.
    amounts: dict[str, Decimal]  # By currency code.

    def __str__(self) -> str:
        return ", ".join(f"{currency} {amount}" for currency, amount in self.amounts.items())


def parse_object(body: bytes | bytearray) -> dict[str, Any]:
    """Faster parsers refuse a lone surrogate, and one bad character must not lose a paid reply."""
    try:
        document = json.loads(body.decode(errors="replace"))
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("error"):
        raise ServiceError(Outcome.UPSTREAM_MALFORMED)
    return document


def is_deepseek_error(body: bytes | bytearray) -> bool:
    """Whether the body has the form of DeepSeek's errors, as opposed to the error page of a firewall or a proxy."""
    try:
        return isinstance(json.loads(body.decode(errors="replace"))["error"]["message"], str)
    except (ValueError, RecursionError, LookupError, TypeError):
        return False


def read_hits(document: dict[str, Any]) -> list[Hit]:
    """One hit for each page: DeepSeek lists a page again under fragments such as `#1`, with another summary."""
    items = document.get("results")
    if items == []:
        raise ServiceError(Outcome.NO_HITS)
    objects = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    if not (hits := [hit for hit in map(_read_hit, objects) if hit.url]):
        raise ServiceError(Outcome.UPSTREAM_MALFORMED)
    return merge_hits(hits, page_address)


def read_page(document: dict[str, Any], escaped: bool) -> Page:
    content = document.get("content")
    if not isinstance(content, str):
        raise ServiceError(Outcome.UPSTREAM_MALFORMED)
    if not content:
        raise ServiceError(Outcome.PAGE_EMPTY)
    return Page(_text(document, "title"), clean(unescape(content) if escaped and is_escaped(content) else content))


def read_balance(document: dict[str, Any]) -> Balance:
    try:
        totals = {str(info["currency"]): str(info["total_balance"]) for info in document["balance_infos"]}
    except (KeyError, TypeError):
        raise ServiceError(Outcome.UPSTREAM_MALFORMED) from None
    # The balance is printed, so only plain codes and numbers are accepted.
    if not all(_CURRENCY.fullmatch(code) and _AMOUNT.fullmatch(total) for code, total in totals.items()):
        raise ServiceError(Outcome.UPSTREAM_MALFORMED)
    return Balance(bool(document.get("is_available")), {code: Decimal(total) for code, total in totals.items()})


def is_escaped(content: str) -> bool:
    """DeepSeek escapes all of a page's punctuation. If most of it is bare, the backslashes are the page's own."""
    first = content.find("\\")
    backslashes = _PUNCTUATION.findall(content, max(0, first - _SAMPLED_CHARS), first + _SAMPLED_CHARS)
    return 2 * backslashes.count("") < len(backslashes)


def unescape(content: str) -> str:
    """DeepSeek puts a backslash before all ASCII punctuation in a page, and that includes the backslash itself."""
    text = content.replace("\0", "").replace("\\\\", "\0")  # NUL, which no page may hold, stands for a backslash.
    # `replace` is several times as fast as the regular expression.
    text = _ESCAPING_BACKSLASH.sub("", text) if _OTHER_BACKSLASH.search(text) else text.replace("\\", "")
    return text.replace("\0", "\\")


def _read_hit(item: dict[str, Any]) -> Hit:
    authority, score = item.get("authority"), item.get("rerank_score")
    return Hit(
        title=_text(item, "title"),
        url=_text(item, "url"),
        site=_text(item, "site_name"),
        authority=authority if type(authority) is int and 0 <= authority <= 4 else None,
        relevance=score if isinstance(score, int | float) and 0 <= score <= 1000 else None,
        published=_beijing_day(_text(item, "date")),
        summary=_text(item, "summary") or _text(item, "snippet"),
        content=_text(item, "content"),
        snippet=_text(item, "snippet"),
    )


def _text(item: dict[str, Any], key: str) -> str:
    value = item.get(key)
    return value.strip() if isinstance(value, str) else ""


def _beijing_day(text: str) -> date | None:
    """DeepSeek gives a day as its midnight in Beijing, written in UTC."""
    try:
        moment = datetime.fromisoformat(text)
        return (moment.astimezone(BEIJING) if moment.tzinfo else moment).date()
    except (ValueError, OverflowError):
        return None
