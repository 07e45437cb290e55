"""A worker's background work: renewing leases, waking waiters, and settling what Redis did not hear."""

import asyncio
import secrets
from collections import deque
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from redis.exceptions import RedisError

from ..config.settings import Settings
from ..core.outcomes import Outcome
from ..storage.connection import RedisUnavailable
from .slot_request import SlotRequest
from .store import LimitStore

TICK = 0.25
RENEW_AFTER = 1.5  # a lease lasts 8 s


class LeaseKeeper:
    def __init__(self, store: LimitStore, settings: Settings) -> None:
        self.worker = secrets.token_hex(6)
        self.waiting: dict[str, SlotRequest] = {}
        self.running: set[SlotRequest] = set()
        self.unsettled: deque[tuple[str, ...]] = deque()
        self._store = store
        self._shape = settings.max_concurrency, settings.search_qps, settings.fetch_qps
        self._tasks: set[asyncio.Task[Any]] = set()

    async def run(self, script: str, *arguments: str | int) -> Any:
        """One of the scripts that share lua/slots.lua."""
        return await self._store.run(script, *self._shape, *arguments)

    async def report_late(self, ticket: SlotRequest) -> None:
        with suppress(RedisUnavailable):
            await self.run("late", ticket.name)

    def wake_all(self) -> None:
        """Redis had forgotten this worker, and perhaps its waiters: each asks again, in order."""
        for ticket in self.waiting.values():
            ticket.wake.set()

    def refuse_all(self, outcome: Outcome) -> None:
        for ticket in self.waiting.values():
            ticket.refuse(outcome)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    @asynccontextmanager
    async def beating(self) -> AsyncIterator[None]:
        self.spawn(self._tick_forever())
        self.spawn(self._listen_forever())
        try:
            yield
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            with suppress(RedisUnavailable):
                await self._settle_again()

    async def _tick_forever(self) -> None:
        pause = TICK
        while True:
            await asyncio.sleep(pause)
            try:
                pause = await self._tick()
                await self._settle_again()
            except RedisUnavailable:
                self.refuse_all(Outcome.REDIS_DOWN)
                pause = TICK

    async def _tick(self) -> float:
        for ticket in self.waiting.values():
            if reason := ticket.caller.gone():
                ticket.refuse(reason)
        now = asyncio.get_running_loop().time()
        # Pacing forgets a call after 1.1 s, and one that is still connecting has yet to be seen by DeepSeek.
        if late := [ticket for ticket in self.running if not ticket.sent and ticket.is_late(now)]:
            await asyncio.gather(*map(self.report_late, late))
        due = [ticket for ticket in self.running if now - ticket.confirmed_at >= RENEW_AFTER]
        if not (due or self.waiting):
            return TICK
        forgotten, paced_ms, *offered = await self.run("tick", self.worker, *(ticket.name for ticket in due))
        for ticket in due:
            ticket.confirmed_at = now
        if forgotten:
            self.wake_all()
        for name in offered:
            self._wake(name)
        return min(TICK, max(paced_ms / 1000, 0.01)) if paced_ms else TICK

    async def _settle_again(self) -> None:
        while self.unsettled:
            await self.run("settle", *self.unsettled[0])
            self.unsettled.popleft()

    async def _listen_forever(self) -> None:
        while True:
            with suppress(RedisError, OSError):  # only a hint is lost: the tick finds the same offers
                async with self._store.link.client.pubsub(ignore_subscribe_messages=True) as channel:
                    await channel.subscribe(f"{self._store.base}wake:{self.worker}")
                    async for message in channel.listen():
                        self._wake(message["data"])
            await asyncio.sleep(0.5)

    def _wake(self, name: bytes) -> None:
        if ticket := self.waiting.get(name.decode(errors="replace")):
            ticket.wake.set()
