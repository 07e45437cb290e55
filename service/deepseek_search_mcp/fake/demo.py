"""What the demo's fake DeepSeek knows: a few pages about a job queue that does not exist.

The first line of each file in pages/ holds the page's URL, its date and the name of its site.
"""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from .fixtures import escape


class _Page(NamedTuple):
    url: str
    date: str
    site: str
    text: str

    @property
    def title(self) -> str:
        heading = self.text.partition("\n")[0].removeprefix("# ")
        return f"{heading} (MOCK FIXTURE)"


@cache
def _pages() -> list[_Page]:
    pages = []
    for file in sorted((files(__package__) / "pages").iterdir(), key=lambda file: file.name):
        facts, text = file.read_text(encoding="utf-8").split("\n", 1)
        url, date, site = facts.split(" ", 2)
        pages.append(_Page(url, date, site, text))
    return pages


def search_reply(query: str, count: int, need_content: bool) -> dict[str, object]:
    """Every query finds every page. Those that share more words with it come first."""
    words = set(re.findall(r"[a-z0-9.]+|\w", query.lower()))
    ranked = sorted(_pages(), key=lambda page: -sum(word in page.text.lower() for word in words))
    results = [
        {
            "title": page.title,
            "site_name": page.site,
            "site_icon": None,
            "authority": 2 if "forum" in page.url else 3,
            "rerank_score": 2.6 - 0.3 * rank,
            "date": f"{page.date}T00:00:00+00:00",
            "url": page.url,
            "summary": page.text,
            "snippet": "",
            "content": page.text if need_content else "",
        }
        for rank, page in enumerate(ranked[:count])
    ]
    return {"results": results}


def fetch_reply(url: str) -> dict[str, object]:
    """Any other URL gets the first page."""
    page = next((page for page in _pages() if url.startswith(page.url)), _pages()[0])
    return {"content": escape(page.text), "title": page.title}
