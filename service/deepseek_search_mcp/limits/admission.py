"""Admits each paid call before it is sent, and settles it afterwards. This is the only place that decides a bill."""

import asyncio
import itertools
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Self, assert_never

from ..auth.profiles import Tool
from ..config.settings import Settings
from ..core.budgets import Scope
from ..core.context import RequestContext
from ..core.errors import ServiceError
from ..core.outcomes import Billing, Health, Outcome
from ..storage.errors import RedisUnavailable
from .lease_keeper import BreakerListener, Lease, LeaseKeeper
from .ledger import Ledger
from .slot_request import CallId, SlotRequest
from .store import LimitStore, Settlement, Verdict
from .wait_queue import WaitQueue

_OVER_BUDGET = {
    Scope.SERVICE: Outcome.SERVICE_BUDGET,
    Scope.GROUP: Outcome.GROUP_BUDGET,
    Scope.PROFILE: Outcome.PROFILE_BUDGET,
}


class Admission:
    """Use it in an `async with` block, which runs its LeaseKeeper."""

    def __init__(
        self,
        store: LimitStore,
        ledger: Ledger,
        settings: Settings,
        on_breaker_change: BreakerListener = lambda tool, is_open: None,
    ) -> None:
        self.draining = False
        self._store = store
        self._ledger = ledger
        self._settings = settings
        self._queue = WaitQueue()
        self._keeper = LeaseKeeper(store, self._queue, on_breaker_change)
        self._serials = itertools.count()

    async def __aenter__(self) -> Self:
        await self._keeper.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._keeper.__aexit__()

    def drain(self) -> None:
        """Lets the calls in flight finish, and refuses all others."""
        self.draining = True
        self._queue.refuse_all(Outcome.SHUTTING_DOWN)

    @asynccontextmanager
    async def lease(self, tool: Tool, context: RequestContext) -> AsyncIterator[Lease]:
        """Waits for a slot, or raises ServiceError.

        The way in which the block ends decides the bill. A normal end is billed, unless the lease was cancelled. An
        error is billed as its outcome says, and every outcome that proves that nothing was sent is free.
        """
        if self.draining:
            raise ServiceError(Outcome.SHUTTING_DOWN)
        profile, stats = context.profile, context.stats
        call = CallId(self._keeper.worker, next(self._serials), tool, self._profile_slots(context), profile.name)
        admitted_at = None
        outcome: Outcome | None = Outcome.INTERNAL_ERROR
        health = None
        try:
            lease = await self._wait_for_slot(SlotRequest(call, context))
            context.raise_if_cancelled()
            admitted_at, stats.billing = time.perf_counter(), Billing.UNKNOWN
            yield lease
            outcome = lease.outcome
        except ServiceError as error:
            outcome, health = error.outcome, error.health
            raise
        finally:
            stats.billing = Billing.FREE
            if outcome and admitted_at is not None:
                stats.billing, stats.upstream_seconds = outcome.billing, time.perf_counter() - admitted_at
                health = health or outcome.health
            if stats.billing is not Billing.FREE:
                for budget in stats.budgets:
                    budget.spent += self._settings.price
            # A refused call is settled too: it may be in the queue, or Redis may have admitted it and lost the reply.
            await self._keeper.settle(Settlement(call, stats.billing, outcome, health or Health.UNKNOWN))

    async def record_cache_hit(self, tool: Tool, context: RequestContext) -> None:
        context.stats.billing = Billing.CACHED
        with suppress(RedisUnavailable):  # Only a statistic is lost.
            day = self._ledger.today()
            context.stats.budgets = await self._store.record_saving(context.request_id, day, context.profile, tool)

    def _profile_slots(self, context: RequestContext) -> int:
        """The call waits while its profile holds that many slots, unless it is 0.

        Fetches leave one slot to searches. A bulk call also leaves an eighth of the slots to other profiles' fetches.
        """
        own, slots = context.profile.max_concurrency or 0, self._settings.max_concurrency
        spare = slots // 8 if context.is_bulk else 0
        return min(own or slots, slots - 1 - spare) if spare else own

    async def _wait_for_slot(self, request: SlotRequest) -> Lease:
        context, began = request.context, time.perf_counter()
        try:
            with self._queue.holding(request):
                while not (lease := await self._try_to_admit(request)):
                    await self._wait_until_woken(request)
                return lease
        finally:
            context.stats.queue_seconds = time.perf_counter() - began

    async def _wait_until_woken(self, request: SlotRequest) -> None:
        context, queue_seconds = request.context, self._settings.queue_seconds
        context.watch_connection()
        try:
            async with asyncio.timeout_at(context.started + queue_seconds):
                await request.woken.wait()
        except TimeoutError:
            raise ServiceError(Outcome.QUEUE_TIMEOUT, seconds=queue_seconds) from None
        request.woken.clear()
        if reason := request.refusal or context.cancel_reason():
            raise ServiceError(reason)

    async def _try_to_admit(self, request: SlotRequest) -> Lease | None:
        """Returns None if the call has to wait."""
        context, asked_at = request.context, asyncio.get_running_loop().time()
        try:
            reply = await self._store.admit(request.call, self._ledger.today(), context.profile)
        except RedisUnavailable:
            raise ServiceError(Outcome.REDIS_DOWN) from None
        context.stats.budgets = reply.budgets
        if reply.worker_was_forgotten:
            self._queue.wake_all()
        match reply.verdict:
            case Verdict.ADMITTED:
                return self._keeper.keep(request.call, asked_at, context.started + self._settings.deadline_seconds)
            case Verdict.WAITING | Verdict.ALREADY_SETTLED:
                return None
            case Verdict.BREAKER_OPEN:
                wait = math.ceil(reply.paused_seconds)
                raise ServiceError(Outcome.BREAKER_OPEN, tool=request.call.tool, retry_after=wait)
            case Verdict.OVER_BUDGET:
                budget = next(budget for budget in reply.budgets if budget.is_spent(self._settings.price))
                raise ServiceError(
                    _OVER_BUDGET[budget.scope],
                    period=budget.period,
                    budget=self._settings.money(budget.limit),
                    renews=budget.renewal(self._settings.timezone),
                )
            case unknown:
                assert_never(unknown)
