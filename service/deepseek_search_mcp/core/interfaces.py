"""What the core needs from the cache, the limits and DeepSeek. app.py passes in the real ones."""

from contextlib import AbstractAsyncContextManager
from typing import Protocol, TypeVar

from ..auth.profiles import Tool
from .context import RequestContext
from .outcomes import Outcome
from .page_memory import Hold
from .requests import FetchRequest, SearchRequest
from .results import CacheResult, Hit, Page

T = TypeVar("T")


class CacheEntry(Protocol[T]):
    """One call's place in the cache. Leaving its `async with` block tells identical calls how this one ended."""

    async def find(self) -> CacheResult[T] | None:
        """The stored result, or the result of an identical call that this one waits for. None means: ask DeepSeek."""

    async def claim(self) -> bool:
        """Records that the request is about to be sent. False means that an identical call has sent it meanwhile."""

    async def store(self, value: T, stored_at: float | None = None) -> None: ...

    async def fail(self, outcome: Outcome) -> None:
        """Gives the outcome to the identical calls that are waiting, if the request was sent."""

    async def share(self, value: T) -> None:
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
    outcome: Outcome | None  # What the call is settled as, if the block ends without an error. It starts as OK.

    def mark_sent(self) -> None:
        """Tells pacing that the request leaves now. The bill does not depend on it."""

    def cancel(self) -> None:
        """The request will not be sent after all, so the charge is undone."""


class Limits(Protocol):
    """Implemented by Admission, in limits/admission.py."""

    def lease(self, tool: Tool, context: RequestContext) -> AbstractAsyncContextManager[Lease]:
        """Checks the budgets, waits for a slot and charges the price. Leaving the block settles the charge."""

    async def record_cache_hit(self, tool: Tool, context: RequestContext) -> None: ...


class Upstream(Protocol):
    """Implemented by DeepSeekClient, in deepseek/client.py. Each method sends exactly one request.

    The result's text is added to `memory`.
    """

    async def search(self, request: SearchRequest, memory: Hold, lease: Lease) -> list[Hit]: ...

    async def fetch(self, request: FetchRequest, memory: Hold, lease: Lease) -> Page: ...
