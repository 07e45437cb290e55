"""What the core needs from the cache, the limits and DeepSeek. app.py passes in the real ones."""

from contextlib import AbstractAsyncContextManager
from typing import Protocol, TypeVar

from ..auth.profiles import Tool
from .context import RequestContext
from .outcomes import Outcome
from .page_memory import PageMemory
from .requests import FetchRequest, SearchRequest
from .results import CacheResult, Hit, Page

T = TypeVar("T")


class CacheEntry(Protocol[T]):
    """One call's place in the cache. Leaving its `async with` block tells identical calls how this one ended."""

    # The stored result, or the result of an identical call that this one waited for. None means: ask DeepSeek.
    found: CacheResult[T] | None

    async def claim(self) -> bool:
        """Records that the request is about to be sent. False means that an identical call has sent it meanwhile."""

    async def store(self, value: T, stored_at: float | None = None) -> None: ...

    def share(self, value: T) -> None:
        """Gives the value to the identical calls that are waiting for it, without storing it for later ones."""


class Cache(Protocol):
    """Implemented in cache/cache.py: by ResultCache, and by NoCache when the cache is off."""

    def search_entry(
        self, request: SearchRequest, context: RequestContext
    ) -> AbstractAsyncContextManager[CacheEntry[list[Hit]]]: ...

    def page_entry(
        self, request: FetchRequest, context: RequestContext
    ) -> AbstractAsyncContextManager[CacheEntry[Page]]: ...

    async def store_fallback_pages(self, hits: list[Hit], context: RequestContext) -> None:
        """Keeps the hits' page text, in case DeepSeek later cannot fetch one of those pages."""

    async def fallback_page(self, request: FetchRequest, context: RequestContext) -> CacheResult[Page] | None: ...


class Lease(Protocol):
    """Permission to send one paid request. Implemented in limits/lease_keeper.py."""

    deadline: float  # On the event loop's clock.
    outcome: Outcome  # What the call is settled as, if the block ends without an error. It starts as OK.

    def mark_sent(self) -> None:
        """Must be called at the moment that the request leaves. Until then, a failure costs nothing."""

    def cancel(self) -> None:
        """The request will not be sent after all, so the charge is undone."""


class Limits(Protocol):
    """Implemented by Admission, in limits/admission.py."""

    def lease(self, tool: Tool, context: RequestContext) -> AbstractAsyncContextManager[Lease]:
        """Checks the budgets, waits for a slot and charges the price. Leaving the block settles the charge."""

    async def record_cache_hit(self, tool: Tool, context: RequestContext) -> None: ...


class Upstream(Protocol):
    """Implemented by DeepSeekClient, in deepseek/client.py. Each method sends exactly one request."""

    async def search(self, request: SearchRequest, lease: Lease, memory: PageMemory) -> list[Hit]: ...

    async def fetch(self, request: FetchRequest, lease: Lease, memory: PageMemory) -> Page: ...
