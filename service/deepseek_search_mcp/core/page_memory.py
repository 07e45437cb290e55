"""Bounds the page text that a worker holds between receiving it and answering with it."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .context import RequestContext
from .errors import ServiceError
from .outcomes import Outcome
from .turns import Turns

_LIMIT_BYTES = 48 * 2**20
MAX_EXPANSION = 4  # From UTF-8 to Python's text: one emoji makes every character of a text take four bytes.


class PageMemory:
    """Calls wait for room before they ask for a page. A page that has been paid for is always accepted.

    One profile gets at most half of the limit, so it cannot make another wait. When several have filled the limit, the
    waiting profiles get room in turn. A worker holds at most the limit, one more page for each of those halves, and
    one undecoded reply for each of its calls in flight.
    """

    def __init__(self, limit: int = _LIMIT_BYTES) -> None:
        self._limit = limit
        self._share = limit // 2
        self._held: Counter[str] = Counter()
        self._total = 0  # It counts no profile for more than its share.
        self._freed = asyncio.Event()
        self._turns = Turns()

    @contextmanager
    def hold(self, context: RequestContext) -> Iterator["Hold"]:
        """Whatever is added to the hold is counted until the block ends."""
        hold = Hold(self, context)
        try:
            yield hold
        finally:
            hold.add(-hold.size)

    def has_room(self, profile: str) -> bool:
        return self._held[profile] < self._share and self._total < self._limit

    async def until_room(self, profile: str) -> None:
        while not self.has_room(profile):
            await self._until(lambda: self._held[profile] < self._share)
            async with self._turns.take(profile):
                await self._until(lambda: self._total < self._limit)

    def count(self, profile: str, change: int) -> None:
        before = self._held.pop(profile, 0)
        if after := before + change:
            self._held[profile] = after
        self._total += min(after, self._share) - min(before, self._share)
        if change < 0:
            self._freed.set()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._freed.clear()
            await self._freed.wait()


@dataclass(slots=True)
class Hold:
    """One call's part of a PageMemory."""

    memory: PageMemory
    context: RequestContext
    size: int = 0

    async def wait_for_room(self, seconds: float) -> None:
        """Waits until at most `seconds` after the start of the request."""
        if self.memory.has_room(self.context.profile.name):
            return
        self.context.watch_connection()
        try:
            async with asyncio.timeout_at(self.context.started + seconds):
                await self.memory.until_room(self.context.profile.name)
        except TimeoutError:
            raise ServiceError(Outcome.QUEUE_TIMEOUT, seconds=seconds) from None
        self.context.raise_if_cancelled()

    async def reserve(self, size: int) -> None:
        """For what has been paid for: it waits for room for as long as that takes."""
        await self.memory.until_room(self.context.profile.name)
        self.add(size)

    def add(self, size: int) -> None:
        self.size += size
        self.memory.count(self.context.profile.name, size)
