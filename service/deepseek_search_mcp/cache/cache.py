"""The cache as the core sees it (core.interfaces.Cache), and the names of its keys."""

import asyncio
import hmac
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from functools import partial
from typing import Generic, TypeVar

from ..auth.credentials import Credentials
from ..config.settings import Settings
from ..content.clean import clean
from ..core.addresses import untracked_address
from ..core.context import RequestContext
from ..core.errors import ServiceError
from ..core.interfaces import Cache
from ..core.outcomes import Outcome
from ..core.page_memory import PageMemory
from ..core.query import normal_query
from ..core.requests import FetchRequest, SearchRequest
from ..core.results import CacheResult, Hit, Page
from ..core.url_guard import public_url
from ..storage.clients import client_for
from ..storage.connection import PipelinedConnection
from ..storage.errors import RedisUnavailable
from ..storage.keys import key_base
from . import codecs
from .backends import REDIS_TIMEOUT, CacheBackend, MemoryBackend, RedisBackend
from .entry import Entry, Keys
from .search_entry import SearchEntry

T = TypeVar("T")

_LARGE_ENTRIES_BYTES = 8 * 2**20
_FALLBACK = "spare"  # The kind of key for a fallback page. Other releases that share the cache use this word.


class ResultCache:
    def __init__(self, backend: CacheBackend, credentials: Credentials, settings: Settings) -> None:
        # Its own, so that a flood of cached pages cannot delay calls that hold a slot.
        self._memory = PageMemory(_LARGE_ENTRIES_BYTES)
        self._backend = backend
        self._credentials = credentials
        self._settings = settings

    def search_entry(
        self, request: SearchRequest, context: RequestContext
    ) -> AbstractAsyncContextManager[Entry[list[Hit]]]:
        def key_for(count: int, need_content: bool) -> str:
            return self._key(context, "search", repr((normal_query(request.query), count, need_content)))

        key = key_for(request.count, request.need_content)
        return self._entry(key, partial(SearchEntry, request, key_for), codecs.HITS, context)

    def page_entry(self, request: FetchRequest, context: RequestContext) -> AbstractAsyncContextManager[Entry[Page]]:
        return self._entry(self._key(context, "fetch", untracked_address(request.url)), Entry, codecs.PAGE, context)

    async def store_fallback_pages(self, hits: list[Hit], context: RequestContext) -> None:
        await asyncio.gather(*(self._store_fallback_page(hit, context) for hit in hits))

    async def fallback_page(self, request: FetchRequest, context: RequestContext) -> CacheResult[Page] | None:
        try:
            (data,) = await self._backend.get(self._key(context, _FALLBACK, untracked_address(request.url)))
        except RedisUnavailable:
            return None
        return codecs.PAGE.decode(data)

    async def _store_fallback_page(self, hit: Hit, context: RequestContext) -> None:
        try:
            address = untracked_address(public_url(hit.url))  # The address under which a fetch will look for it.
        except ValueError:
            return
        if text := clean(hit.content):
            data = codecs.PAGE.encode(CacheResult(Page(hit.title, text, from_search=True), time.time()))
            with suppress(RedisUnavailable):
                await self._backend.put(self._key(context, _FALLBACK, address), data, self._settings.cache_seconds)

    @asynccontextmanager
    async def _entry(
        self, key: str, kind: Callable[..., Entry[T]], codec: codecs.Codec[T], context: RequestContext
    ) -> AsyncIterator[Entry[T]]:
        is_shared = self._settings.cache_scope == "shared"
        keys = Keys(key, self._key(context, "flight", f"{key} {context.profile.name}") if is_shared else key)
        with self._memory.hold(context) as memory:
            entry = kind(self._backend, keys, codec, memory, self._settings)
            try:
                yield entry
            except ServiceError as error:
                await entry.fail(error.outcome)
                raise
            finally:
                await entry.end_flights()

    def _key(self, context: RequestContext, kind: str, subject: str) -> str:
        """An HMAC under the API key, which every worker has and the cache's Redis does not."""
        owner = context.profile.name if self._settings.cache_scope == "profile" else ""
        message = "\0".join(("cache", owner, kind, subject)).encode()
        name = hmac.digest((self._credentials.api_key or "").encode(), message, "sha256").hex()
        return key_base(self._settings.redis_prefix, "cache") + name


class NoEntry(Generic[T]):
    async def find(self) -> None:
        return None

    async def claim(self) -> bool:
        return True

    async def store(self, value: T, stored_at: float | None = None) -> None:
        pass

    async def fail(self, outcome: Outcome) -> None:
        pass

    async def share(self, value: T) -> None:
        pass


class NoCache:
    """Used when the cache is off. It finds nothing and stores nothing."""

    def search_entry(self, request: SearchRequest, context: RequestContext) -> nullcontext[NoEntry[list[Hit]]]:
        return nullcontext(NoEntry())

    def page_entry(self, request: FetchRequest, context: RequestContext) -> nullcontext[NoEntry[Page]]:
        return nullcontext(NoEntry())

    async def store_fallback_pages(self, hits: list[Hit], context: RequestContext) -> None:
        pass

    async def fallback_page(self, request: FetchRequest, context: RequestContext) -> None:
        return None


@asynccontextmanager
async def open_cache(
    settings: Settings, credentials: Credentials, on_failure: Callable[[str], None]
) -> AsyncIterator[Cache]:
    if not settings.cache_seconds:
        yield NoCache()
    elif not settings.cache_redis_url:
        yield ResultCache(MemoryBackend(), credentials, settings)
    else:
        client = client_for(settings.cache_redis_url.get_secret_value())
        async with PipelinedConnection(client, REDIS_TIMEOUT, on_failure, has_large_values=True) as connection:
            yield ResultCache(RedisBackend(connection), credentials, settings)
