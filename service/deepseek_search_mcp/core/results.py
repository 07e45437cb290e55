"""What a search or a fetch returns, independent of DeepSeek's wire format and of any API."""

import re
import time
from collections import Counter
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from typing import Generic, TypeVar

from .outcomes import Outcome

T = TypeVar("T")

# A fragment names a place in a page. `#/` and `#!` are exceptions: scripts use them as routes to other pages.
_FRAGMENT = re.compile(r"#(?![/!]).*", re.DOTALL)
_HIT_COST_IN_CHARS = 200  # Rendering one hit takes about as long as ranking this much page text.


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

    @property
    def chars(self) -> int:
        """How much work it is to render."""
        return sum(len(hit.content) + _HIT_COST_IN_CHARS for hit in self.hits)


@dataclass(frozen=True, slots=True)
class FetchResult:
    outcome: Outcome
    page: Page
    age: int | None = None


def page_address(url: str) -> str:
    """The URL without its fragment, so that two URLs of the same page compare equal."""
    return _FRAGMENT.sub("", url) if "#" in url else url
