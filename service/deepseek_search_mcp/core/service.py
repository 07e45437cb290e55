"""The steps of `search` and `fetch`, in order.

1. Arguments: the API repairs them (repair.py) and builds a request object, which validates them (requests.py).
2. Policy: the profile must be allowed the tool and the site (policy.py).
3. Cache: a stored result, or the result of an identical call in flight, ends the call here.
4. Admission: `lease` checks the budgets, waits for a slot and charges the price. A call for page text also waits
   until the worker has memory for it.
5. DeepSeek gets exactly one request.
6. Settle: leaving the `lease` block frees the slot, and refunds the price if DeepSeek does not bill the outcome.

A call that ends without a result raises ServiceError.
"""

from dataclasses import replace

from ..config.settings import Settings
from ..content.walls import find_wall
from .context import RequestContext
from .errors import ServiceError
from .freshness import apply_freshness
from .interfaces import Cache, CacheEntry, Limits, Upstream
from .outcomes import Outcome
from .page_memory import PageMemory
from .policy import check_fetch, check_tool, site_is_allowed
from .requests import FetchRequest, SearchRequest
from .results import FetchResult, Page, SearchResult


class Service:
    def __init__(self, cache: Cache, limits: Limits, deepseek: Upstream, settings: Settings) -> None:
        self._cache = cache
        self._limits = limits
        self._deepseek = deepseek
        self._memory = PageMemory()
        self._settings = settings

    async def search(self, request: SearchRequest, context: RequestContext) -> SearchResult:
        check_tool("search", context.profile)
        request, earliest = apply_freshness(request, self._settings.today())
        result = await self._find_or_buy_hits(request, context)
        allowed = [hit for hit in result.hits if site_is_allowed(hit.url, context.profile, self._settings)]
        # Undated hits are dropped too, as DeepSeek's own after: operator does.
        recent = [hit for hit in allowed if not earliest or (hit.published and hit.published >= earliest)]
        return replace(
            result, hits=recent, not_allowed=len(result.hits) - len(allowed), too_old=len(allowed) - len(recent)
        )

    async def fetch(self, request: FetchRequest, context: RequestContext) -> FetchResult:
        check_fetch(request.url, context.profile, self._settings)
        return await self._find_or_buy_page(request, context)

    async def _find_or_buy_hits(self, request: SearchRequest, context: RequestContext) -> SearchResult:
        while True:  # It starts over only if an identical call was sent while this one waited for a slot.
            async with self._cache.search_entry(request, context) as entry:
                if entry.found:
                    await self._limits.record_cache_hit("search", context)
                    return SearchResult(Outcome.CACHED, entry.found.value, entry.found.age)

                async with self._limits.lease("search", context) as lease:
                    if request.need_content:
                        await self._memory.wait_for_room(context, self._settings.queue_seconds)
                    check_tool("search", context.profile)  # The profile may have changed during the wait.
                    if not await entry.claim():
                        lease.cancel()
                        continue
                    hits = await self._deepseek.search(request, lease, self._memory)
                    self._memory.hold_texts((hit.content for hit in hits), context)

                if request.need_content:
                    await self._cache.store_fallback_pages(hits, context)
                await entry.store(hits)
                return SearchResult(Outcome.OK, hits)

    async def _find_or_buy_page(self, request: FetchRequest, context: RequestContext) -> FetchResult:
        while True:  # As for hits.
            async with self._cache.page_entry(request, context) as entry:
                if entry.found:
                    await self._limits.record_cache_hit("fetch", context)
                    outcome = Outcome.PAGE_WALL if find_wall(entry.found.value.text) else Outcome.CACHED
                    return FetchResult(outcome, entry.found.value, entry.found.age)

                try:
                    async with self._limits.lease("fetch", context) as lease:
                        await self._memory.wait_for_room(context, self._settings.queue_seconds)
                        check_fetch(request.url, context.profile, self._settings)
                        if not await entry.claim():
                            lease.cancel()
                            continue
                        page = await self._deepseek.fetch(request, lease, self._memory)
                        self._memory.hold_texts([page.text], context)
                        if find_wall(page.text):
                            lease.outcome = Outcome.PAGE_WALL
                    # This is checked after the settle, because DeepSeek does bill a page of white space.
                    if not page.text or page.text.isspace():
                        raise ServiceError(Outcome.PAGE_EMPTY)
                except ServiceError as error:
                    page_was_unreadable = not error.outcome.is_error and error.outcome is not Outcome.SITE_NOT_ALLOWED
                    if not (page_was_unreadable and (rescued := await self._rescue(request, entry, context))):
                        raise
                    return rescued

                if lease.outcome is Outcome.PAGE_WALL:
                    entry.share(page)
                    return await self._rescue(request, entry, context) or FetchResult(Outcome.PAGE_WALL, page)
                await entry.store(page)
                return FetchResult(Outcome.OK, page)

    async def _rescue(
        self, request: FetchRequest, entry: CacheEntry[Page], context: RequestContext
    ) -> FetchResult | None:
        """Answers with the page's text from an earlier search, if the cache has it."""
        fallback = await self._cache.fallback_page(request, context)
        if not fallback or find_wall(fallback.value.text):
            return None
        await entry.store(fallback.value, fallback.stored_at)
        return FetchResult(Outcome.RESCUED, fallback.value, fallback.age)
