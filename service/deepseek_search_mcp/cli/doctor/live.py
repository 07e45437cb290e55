"""One paid search and one paid fetch, checked against what the code assumes of DeepSeek."""

import asyncio
import re
import string
from collections.abc import AsyncIterator, Iterator
from datetime import datetime
from typing import Any

from ...auth.credentials import Credentials
from ...auth.profiles import Profile
from ...config.settings import Settings
from ...core.context import RequestContext
from ...core.outcomes import ServiceError
from ...core.paid import PaidCalls
from ...deepseek import wire
from ...deepseek.client import DeepSeek
from ...limits.admission import Admission
from ...limits.lease_keeper import LeaseKeeper
from ...limits.ledger import Ledger
from ...limits.store import LimitStore
from .finding import Finding, fault, ok

PROFILE = Profile("@doctor")  # in the ledger; no real profile can have this name
_COUNT = 5
_SEARCH: dict[str, object] = {"query": "DeepSeek API documentation", "count": _COUNT, "need_content": True}
_FETCH: dict[str, object] = {"url": "https://api-docs.deepseek.com/"}
_HIT_TYPES: dict[str, Any] = {
    **dict.fromkeys(("title", "url", "summary", "snippet", "content"), str),
    **dict.fromkeys(("site_name", "date"), str | None),
    "authority": int,
    "rerank_score": int | float,
}
_CHANGED = "DeepSeek has changed, so look for a newer release of this service"


async def check_live(settings: Settings, credentials: Credentials) -> AsyncIterator[Finding]:
    """Through admission like any other call, so that the budget holds and the ledger shows them."""
    store, upstream = LimitStore.open(settings), DeepSeek(settings)
    pulse = LeaseKeeper(store, settings)
    paid = PaidCalls(Admission(pulse, Ledger(store, settings), settings), upstream, credentials, settings)

    async def read_search(document: dict[str, Any]) -> list[Finding]:
        if document.get("results") == []:
            wire.read_hits(document)
        return list(_search_faults(document)) or [
            ok("A live search has the fields, order and dates that are expected.")
        ]

    async def read_fetch(document: dict[str, Any]) -> list[Finding]:
        wire.read_page(document, escaped=False)
        return list(_fetch_faults(document, settings.unescape)) or [
            ok("A live fetch has the expected fields and escaping.")
        ]

    try:
        async with pulse.beating():
            for tool, payload, read in (("search", _SEARCH, read_search), ("fetch", _FETCH, read_fetch)):
                context = RequestContext(credentials, asyncio.Queue[Any]().get, profile=PROFILE)  # it never hangs up
                try:
                    findings = await paid.send(context, tool, payload, read)
                except ServiceError as stop:
                    findings = [fault(f"The live {tool} ended as {stop.outcome.word}: {stop.text}")]
                finally:
                    context.close()
                for finding in findings:
                    yield finding
    finally:
        await upstream.close()
        await store.link.close()


def _search_faults(document: dict[str, Any]) -> Iterator[Finding]:
    hits = document.get("results")
    if not isinstance(hits, list) or not all(isinstance(hit, dict) for hit in hits):
        yield fault(f"A search's reply has no list of results: {_CHANGED}.")
        return
    if odd := [name for name, kind in _HIT_TYPES.items() if not all(isinstance(h.get(name, ...), kind) for h in hits)]:
        yield fault(f"Search hits lack {', '.join(odd)}, or hold another type there: {_CHANGED}.")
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
    yield from (fault(f"Search hits {broken}: {_CHANGED}.") for broken, holds in assumptions.items() if not holds)


def _fetch_faults(document: dict[str, Any], unescape: bool) -> Iterator[Finding]:
    if not isinstance(title := document.get("title"), str) or _is_escaped(title):
        yield fault(f"A fetched page's title is missing or escaped: {_CHANGED}.")
    escaped = _is_escaped(document["content"])
    if unescape and not escaped:
        yield fault("DeepSeek has stopped escaping fetched text; set DEEPSEEK_UNESCAPE=false, or backslashes get lost.")
    if escaped and not unescape:
        yield fault("DeepSeek still escapes fetched text; unset DEEPSEEK_UNESCAPE.")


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
