"""One paid search and one paid fetch, checked against what the code assumes of DeepSeek."""

import re
import string
from collections.abc import AsyncIterator, Iterator
from datetime import datetime
from typing import Any

from ...auth.credentials import Credentials
from ...auth.profiles import Profile
from ...cache.cache import NoCache
from ...config.settings import Settings
from ...core.context import RequestContext
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...core.requests import FetchRequest, SearchRequest
from ...core.service import Service
from ...deepseek import wire
from ...deepseek.client import DeepSeekClient
from ...limits.admission import Admission
from ...limits.ledger import Ledger
from ...limits.store import open_limit_store
from .finding import Finding, note, ok, problem

PROFILE = Profile("@doctor")  # Its name in the ledger. No real profile can have this name.
_COUNT = 5
_SEARCH = SearchRequest(query="DeepSeek API documentation", count=_COUNT, need_content=True)
_FETCH = FetchRequest(url="https://api-docs.deepseek.com/")
_HIT_TYPES: dict[str, Any] = {
    **dict.fromkeys(("title", "url", "summary", "snippet", "content"), str),
    **dict.fromkeys(("site_name", "date"), str | None),
    "authority": int,
    "rerank_score": int | float,
}
_CHANGED = "DeepSeek has changed, so look for a newer release of this service"


async def check_live(settings: Settings, credentials: Credentials) -> AsyncIterator[Finding]:
    """The calls go through the core like any others, so the budgets apply and the ledger shows them."""
    replies: list[dict[str, Any]] = []
    async with (
        open_limit_store(settings) as store,
        Admission(store, Ledger(store, settings), settings) as admission,
        DeepSeekClient(settings, credentials, on_reply=replies.append) as deepseek,
    ):
        service = Service(NoCache(), admission, deepseek, settings)
        for tool in ("search", "fetch"):
            replies.clear()
            try:
                context = RequestContext(PROFILE)
                async with (
                    service.search(_SEARCH, context) if tool == "search" else service.fetch(_FETCH, context) as result
                ):
                    if result.outcome is Outcome.NO_HITS:
                        raise ServiceError(result.outcome)
            except ServiceError as error:
                # For a search reply that the core could not read, the checks below say what is wrong with it.
                if not (tool == "search" and replies and error.outcome is Outcome.UPSTREAM_MALFORMED):
                    yield problem(f"The live {tool} ended as {error.outcome.word}: {error.text}")
                    continue
            problems = (
                _search_problems(replies[0]) if tool == "search" else _fetch_problems(replies[0], settings.unescape)
            )
            for finding in list(problems) or [ok(f"The reply to a live {tool} has the expected fields and form.")]:
                yield finding


def _search_problems(document: dict[str, Any]) -> Iterator[Finding]:
    hits = document.get("results")
    if not isinstance(hits, list) or not all(isinstance(hit, dict) for hit in hits):
        yield problem(f"A search's reply has no list of results: {_CHANGED}.")
        return
    if odd := [name for name, kind in _HIT_TYPES.items() if not all(isinstance(h.get(name, ...), kind) for h in hits)]:
        yield problem(f"Search hits lack {', '.join(odd)}, or hold another type there: {_CHANGED}.")
        return
    scores = [hit["rerank_score"] for hit in hits]
    assumptions = {
        "are more than were asked for": len(hits) <= _COUNT,
        "are not sorted by a score from 0 to 3": scores == sorted(scores, reverse=True)
        and 0 <= scores[-1] <= scores[0] <= 3,
        "have an authority outside -1 to 4": all(-1 <= hit["authority"] <= 4 for hit in hits),
        "have a URL that is not HTTP(S)": all(hit["url"].startswith(("http://", "https://")) for hit in hits),
        "have a date that is not a time with a zone": all(_is_zoned(hit["date"]) for hit in hits if hit["date"]),
        "have no page text despite need_content": any(hit["content"] for hit in hits),
        "are backslash-escaped": not any(_is_escaped(hit[name]) for hit in hits for name in ("summary", "content")),
    }
    yield from (problem(f"Search hits {broken}: {_CHANGED}.") for broken, holds in assumptions.items() if not holds)


def _fetch_problems(document: dict[str, Any], unescape: bool) -> Iterator[Finding]:
    if not isinstance(title := document.get("title"), str) or _is_escaped(title):
        yield problem(f"A fetched page's title is missing or escaped: {_CHANGED}.")
    escaped = _is_escaped(document["content"])
    if unescape and not escaped and wire.is_escaped(document["content"]):
        yield problem(f"A fetched page's text is escaped only in part: {_CHANGED}.")
    elif unescape and not escaped:
        yield note("DeepSeek has stopped escaping fetched text. Such pages are left as they are, so nothing is lost.")
    if escaped and not unescape:
        yield problem("DeepSeek still escapes fetched text; unset DEEPSEEK_UNESCAPE.")


def _is_escaped(text: str) -> bool:
    """It has ASCII punctuation, and a backslash before all of it."""
    marks = f"[{re.escape(string.punctuation)}]"
    rest, escapes = re.subn(rf"\\{marks}", "", text)
    return escapes > 0 and not re.search(marks, rest)


def _is_zoned(text: str) -> bool:
    try:
        return datetime.fromisoformat(text).tzinfo is not None
    except ValueError:
        return False
