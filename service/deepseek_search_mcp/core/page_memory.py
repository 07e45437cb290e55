"""Bounds the page text that a worker holds between receiving it and answering with it."""

import asyncio
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import partial

from .context import RequestContext
from .errors import ServiceError
from .outcomes import Outcome

_LIMIT_BYTES = 48 * 2**20


class PageMemory:
    """Calls wait for room before they ask for a page. A page that has been paid for is always accepted.

    So a worker holds at most the limit, plus one undecoded reply for each of its calls in flight.
    """

    def __init__(self, limit: int = _LIMIT_BYTES) -> None:
        self._limit = limit
        self._held = 0
        self._first_in_line = asyncio.Lock()
        self._decoding = asyncio.Lock()
        self._freed = asyncio.Event()

    async def wait_for_room(self, context: RequestContext, seconds: float) -> None:
        """Waits until at most `seconds` after the start of the request."""
        if self._held < self._limit and not self._first_in_line.locked():
            return
        context.watch_connection()
        try:
            async with asyncio.timeout_at(context.started + seconds), self._first_in_line:
                await self._until_below_limit()
        except TimeoutError:
            raise ServiceError(Outcome.QUEUE_TIMEOUT, seconds=seconds) from None
        context.raise_if_cancelled()

    @asynccontextmanager
    async def turn_to_decode(self) -> AsyncIterator[None]:
        """A large reply is several times larger once it is decoded, so it stays as it is until it can be worked on."""
        async with self._decoding:
            await self._until_below_limit()
            yield

    def hold(self, size: int, context: RequestContext) -> None:
        """Counts that many bytes until `context.release_memory` is called."""
        self._held += size
        context.memory_holds.append(partial(self._release, size))

    def hold_texts(self, texts: Iterable[str], context: RequestContext) -> None:
        self.hold(sum(map(sys.getsizeof, texts)), context)

    async def _until_below_limit(self) -> None:
        while self._held >= self._limit:
            self._freed.clear()
            await self._freed.wait()

    def _release(self, size: int) -> None:
        self._held -= size
        self._freed.set()
