"""The steps of `search` and `fetch`, in order.

An API repairs the arguments (repair.py) and builds a request, which validates them (requests.py). It formats the result
inside the `async with` block, for which the result's memory is counted. A call without a result raises ServiceError.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from ..config.settings import Settings
from ..content.walls import find_wall
from .context import RequestContext
from .errors import ServiceError
from .filters import Filters
from .interfaces import Cache, CacheEntry, Lease, Limits, Upstream
from .outcomes import Outcome
from .page_memory import Hold, PageMemory
from .policy import check_policy
from .requests import FetchRequest, SearchRequest
from .results import FetchResult, Hit, Page, SearchResult

T = TypeVar("T")


class Service:
    def __init__(self, cache: Cache, limits: Limits, deepseek: Upstream, settings: Settings) -> None:
        self._cache = cache
        self._limits = limits
        self._deepseek = deepseek
        self._memory = PageMemory()
        self._settings = settings

    @asynccontextmanager
    async def search(self, request: SearchRequest, context: RequestContext) -> AsyncIterator[SearchResult]:
        check_policy(request, context.profile, self._settings)
        filters = Filters(request, context.profile, self._settings)
        request = filters.upstream_request()
        with self._memory.hold(context) as memory:
            async with self._cache.search_entry(request, context) as entry:
                outcome, hits, age = await self._get_hits(request, entry, memory)
                yield SearchResult(outcome, *filters.apply(hits, context.profile), age, filters.was_shortened)

    @asynccontextmanager
    async def fetch(self, request: FetchRequest, context: RequestContext) -> AsyncIterator[FetchResult]:
        check_policy(request, context.profile, self._settings)
        with self._memory.hold(context) as memory:
            async with self._cache.page_entry(request, context) as entry:
                try:
                    result = await self._get_page(request, entry, memory)
                except ServiceError as error:
                    is_unreadable = not error.outcome.is_error and error.outcome is not Outcome.SITE_NOT_ALLOWED
                    if not (is_unreadable and (rescued := await self._rescue(request, entry, context))):
                        raise
                    result = rescued
                if result.outcome is Outcome.PAGE_WALL and result.age is None:
                    result = await self._rescue(request, entry, context) or result
                    await entry.share(result.page)
                yield result

    async def _find_or_buy(
        self,
        request: SearchRequest | FetchRequest,
        entry: CacheEntry[T],
        buy: Callable[[Lease], Awaitable[T]],
        memory: Hold,
    ) -> tuple[T, int | None]:
        """Returns the value, and its age if it came from the cache. `buy` is called at most once."""
        context = memory.context
        while not (found := await entry.find()):
            # The lease checks the budgets, waits for a slot and charges. Its end settles the charge.
            async with self._limits.lease(request.tool, context) as lease:
                if request.need_content:
                    await memory.wait_for_room(self._settings.queue_seconds)
                check_policy(request, context.profile, self._settings)  # The profile may have changed during the wait.
                if await entry.claim():
                    return await buy(lease), None
                lease.cancel()  # An identical call was sent while this one waited.
        await self._limits.record_cache_hit(request.tool, context)
        return found.value, found.age

    async def _get_hits(
        self, request: SearchRequest, entry: CacheEntry[list[Hit]], memory: Hold
    ) -> tuple[Outcome, list[Hit], int | None]:
        try:
            hits, age = await self._find_or_buy(request, entry, partial(self._deepseek.search, request, memory), memory)
        except ServiceError as error:
            if error.outcome is not Outcome.NO_HITS:
                raise
            await entry.fail(error.outcome)
            return Outcome.NO_HITS, [], None
        if age is not None:
            return Outcome.CACHED, hits, age
        if request.need_content:
            await self._cache.store_fallback_pages(hits, memory.context)
        await entry.store(hits)
        return Outcome.OK, hits, None

    async def _get_page(self, request: FetchRequest, entry: CacheEntry[Page], memory: Hold) -> FetchResult:
        async def buy(lease: Lease) -> Page:
            page = await self._deepseek.fetch(request, memory, lease)
            lease.outcome = Outcome.PAGE_WALL if find_wall(page.text, page.title) else Outcome.OK
            return page

        page, age = await self._find_or_buy(request, entry, buy, memory)
        if not page.text or page.text.isspace():  # After the settle, because DeepSeek does bill a page of white space.
            raise ServiceError(Outcome.PAGE_EMPTY)
        if find_wall(page.text, page.title):
            return FetchResult(Outcome.PAGE_WALL, page, age)
        if age is None:
            await entry.store(page)
        return FetchResult(Outcome.OK if age is None else Outcome.CACHED, page, age)

    async def _rescue(
        self, request: FetchRequest, entry: CacheEntry[Page], context: RequestContext
    ) -> FetchResult | None:
        """Answers with the page's text from an earlier search, if the cache has it."""
        fallback = await self._cache.fallback_page(request, context)
        if not fallback or find_wall(fallback.value.text, fallback.value.title):
            return None
        await entry.store(fallback.value, fallback.stored_at)
        return FetchResult(Outcome.RESCUED, fallback.value, fallback.age)
