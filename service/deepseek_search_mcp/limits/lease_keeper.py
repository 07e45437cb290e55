"""A worker's leases, and the background task that keeps Redis up to date about them."""

import asyncio
import secrets
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from ..background import supervise
from ..core.outcomes import Outcome
from ..storage.errors import RedisUnavailable
from .slot_request import CallId
from .store import BreakerChange, LimitStore, Settlement
from .wait_queue import WaitQueue

BreakerListener = Callable[[str, bool], None]  # It gets the tool, and whether its breaker is now open.

_TICK_SECONDS = 0.25
_RENEW_AFTER_SECONDS = 1.5  # A lease lasts 8 s.
_LATE_SECONDS = 0.04  # Pacing allows for 0.1 s of delay. A request that leaves later than this is reported to Redis.


@dataclass(slots=True, eq=False)
class Lease:
    call: CallId
    deadline: float
    confirmed_at: float  # When Redis was last asked to grant or renew it, on the event loop's clock.
    on_sent_late: Callable[[CallId], None]
    sent: bool = False
    outcome: Outcome | None = Outcome.OK  # None once it is cancelled.

    def cancel(self) -> None:
        self.outcome = None

    def mark_sent(self) -> None:
        self.sent = True
        if self.is_late:
            self.on_sent_late(self.call)

    @property
    def is_late(self) -> bool:
        return asyncio.get_running_loop().time() - self.confirmed_at > _LATE_SECONDS


class LeaseKeeper:
    """Four times a second, it renews leases, asks for offers to waiting calls, and repeats failed settles."""

    def __init__(self, store: LimitStore, queue: WaitQueue, on_breaker_change: BreakerListener) -> None:
        self._on_breaker_change = on_breaker_change
        self.worker = secrets.token_hex(6)
        self._store = store
        self._queue = queue
        self._leases: dict[CallId, Lease] = {}
        self._unsettled: deque[Settlement] = deque()
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        # These messages only save time. If one is lost, the next tick finds the same offer.
        self._store.subscribe_to_offers(self.worker, self._queue.wake)
        self._spawn(supervise("lease_keeper", self._tick_forever))
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        with suppress(RedisUnavailable):
            await self._repeat_failed_settles()

    def keep(self, call: CallId, confirmed_at: float, deadline: float) -> Lease:
        """Renews the call's lease until the call is settled."""
        lease = Lease(call, deadline, confirmed_at, lambda call: self._spawn(self._report_late(call)))
        self._leases[call] = lease
        return lease

    async def settle(self, settlement: Settlement) -> None:
        """Frees the call's slot or its place in the queue. If Redis fails, this is repeated in the background."""
        self._leases.pop(settlement.call, None)
        if settlement.outcome is not Outcome.REDIS_DOWN:  # That caller has already waited for Redis once.
            with suppress(RedisUnavailable):
                await self._send_settle(settlement)
                return
        self._unsettled.append(settlement)

    async def _tick_forever(self) -> None:
        pause = _TICK_SECONDS
        while True:
            await asyncio.sleep(pause)
            try:
                pause = await self._tick()
                await self._repeat_failed_settles()
            except RedisUnavailable:
                self._queue.refuse_all(Outcome.REDIS_DOWN)
                pause = _TICK_SECONDS

    async def _tick(self) -> float:
        """Returns the seconds until the next tick."""
        self._queue.refuse_cancelled()
        now = asyncio.get_running_loop().time()
        # Pacing forgets a call after 1.1 s, but DeepSeek has not yet seen a call that is still connecting.
        if connecting := [lease.call for lease in self._leases.values() if not lease.sent and lease.is_late]:
            await asyncio.gather(*map(self._report_late, connecting))

        due = [lease for lease in self._leases.values() if now - lease.confirmed_at >= _RENEW_AFTER_SECONDS]
        if not (due or self._queue):
            return _TICK_SECONDS
        reply = await self._store.tick(self.worker, (lease.call for lease in due))
        for lease in due:
            lease.confirmed_at = now
        if reply.worker_was_forgotten:
            self._queue.wake_all()
        for call in reply.offered:
            self._queue.wake(call)
        return min(_TICK_SECONDS, max(reply.paced_seconds, 0.01)) if reply.paced_seconds else _TICK_SECONDS

    async def _repeat_failed_settles(self) -> None:
        while self._unsettled:
            await self._send_settle(self._unsettled[0])
            self._unsettled.popleft()

    async def _send_settle(self, settlement: Settlement) -> None:
        change = await self._store.settle(settlement)
        if change is not BreakerChange.UNCHANGED:
            self._on_breaker_change(settlement.call.tool, change is BreakerChange.OPENED)

    async def _report_late(self, call: CallId) -> None:
        with suppress(RedisUnavailable):
            await self._store.report_late(call)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
