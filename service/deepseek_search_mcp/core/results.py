"""What a search or a fetch brings back, free of DeepSeek's wire format."""

import re
from dataclasses import dataclass
from datetime import date

# A fragment names a place in a page, unless it is a script's route to another page.
_FRAGMENT = re.compile(r"#(?![/!]).*", re.DOTALL)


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


def page_address(url: str) -> str:
    """Equal for two URLs of one page."""
    return _FRAGMENT.sub("", url) if "#" in url else url
