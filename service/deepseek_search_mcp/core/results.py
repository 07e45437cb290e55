"""What a search or a fetch returns, independent of DeepSeek's wire format and of any API."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, auto
from typing import Generic, TypeVar

from .outcomes import Outcome

T = TypeVar("T")

_MOST_SUMMARIES = 10  # For one page. Merging compares each with all before it, so their number must be bounded.
_SUMMARY_CHARS_FOR_A_RANKED_CHAR = 3  # Choosing sentences is that much faster than ranking a page.


@dataclass(slots=True)
class Hit:
    title: str
    url: str
    site: str
    authority: int | None  # 0 to 4
    relevance: float | None  # 0 to 3
    published: date | None
    summary: str
    content: str
    snippet: str = ""  # The few sentences that DeepSeek's own model chose.

    @property
    def score(self) -> float:
        """The relevance from 0 to 1."""
        return round(min((self.relevance or 0) / 3, 1.0), 5)


@dataclass(slots=True)
class Page:
    title: str
    text: str
    from_search: bool = False


@dataclass(frozen=True, slots=True)
class CacheResult(Generic[T]):
    value: T
    stored_at: float  # Unix time

    @property
    def age(self) -> int:
        return max(0, int(time.time() - self.stored_at))


class Dropped(Enum):
    """Why a hit is not passed on."""

    POLICY = auto()
    DOMAIN = auto()
    DATE = auto()


@dataclass(frozen=True, slots=True)
class SearchResult:
    outcome: Outcome
    hits: list[Hit]
    dropped: Counter[Dropped]
    age: int | None = None  # Seconds in the cache, or None if DeepSeek has just sent it.
    was_shortened: bool = False  # The query lost its last words, to make room for its domains.

    @property
    def chars(self) -> int:
        """How much work it is to render."""
        return sum(len(hit.content) + len(hit.summary) // _SUMMARY_CHARS_FOR_A_RANKED_CHAR for hit in self.hits)


@dataclass(frozen=True, slots=True)
class FetchResult:
    outcome: Outcome
    page: Page
    age: int | None = None


def merge_hits(hits: Iterable[Hit], address_of: Callable[[str], str]) -> list[Hit]:
    """One hit for each address, in the place and with the URL of its first."""
    by_address: dict[str, list[Hit]] = {}
    for hit in hits:
        by_address.setdefault(address_of(hit.url), []).append(hit)
    return [_merge(*same[:_MOST_SUMMARIES]) for same in by_address.values()]


def _merge(first: Hit, *others: Hit) -> Hit:
    for hit in others:
        first = replace(
            first,
            title=first.title or hit.title,
            summary=_joined(first.summary, hit.summary),
            snippet=_joined(first.snippet, hit.snippet),
            content=max(first.content, hit.content, key=len),
        )
    return first


def _joined(text: str, more: str) -> str:
    return text if more in text else f"{text}\n...\n{more}" if text else more
