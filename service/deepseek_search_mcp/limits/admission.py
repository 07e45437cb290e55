"""One atomic admission and one settle around each upstream call."""

import asyncio
import itertools
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from ..config.money import to_decimal_text
from ..config.settings import Settings
from ..core.outcomes import Billing, Outcome, ServiceError
from ..storage.connection import RedisUnavailable
from .lease_keeper import LeaseKeeper
from .ledger import Ledger
from .slot_request import Caller, SlotRequest


class Admission:
    def __init__(self, pulse: LeaseKeeper, ledger: Ledger, settings: Settings) -> None:
        self.draining = False
        self._pulse = pulse
        self._ledger = ledger
        self._settings = settings
        self._price = settings.price
        self._budget = settings.budget
        self._serials = itertools.count()

    def drain(self) -> None:
        """Calls in flight finish; no other is sent."""
        self.draining = True
        self._pulse.refuse_all(Outcome.SHUTTING_DOWN)

    @asynccontextmanager
    async def lease(self, caller: Caller, tool: str, wait_until: float) -> AsyncIterator[Callable[[], None]]:
        """Waits for a turn, or raises ServiceError. Yields what to call at the moment that the request leaves.

        How the block ends decides the bill: normally is billed, and a ServiceError is whatever its outcome says.
        """
        if self.draining:
            raise ServiceError(Outcome.SHUTTING_DOWN)
        pulse, profile = self._pulse, caller.profile
        name = f"{pulse.worker} {next(self._serials)} {tool} {profile.max_concurrency or 0} {profile.name}"
        ticket = SlotRequest(name, caller)
        outcome = Outcome.INTERNAL_ERROR
        try:
            await self._wait_for_turn(ticket, wait_until)
            pulse.running.add(ticket)
            yield lambda: self._mark_sent(ticket)
            outcome = Outcome.OK
        except ServiceError as stop:
            outcome = stop.outcome
            raise
        finally:
            pulse.running.discard(ticket)
            await self._settle(ticket, outcome)

    async def _wait_for_turn(self, ticket: SlotRequest, wait_until: float) -> None:
        self._pulse.waiting[ticket.name] = ticket
        try:
            while not await self._admit(ticket):
                ticket.caller.watch()
                try:
                    async with asyncio.timeout_at(wait_until):
                        await ticket.wake.wait()
                except TimeoutError:
                    raise ServiceError(Outcome.QUEUE_TIMEOUT, seconds=self._settings.queue_seconds) from None
                ticket.wake.clear()
                if reason := ticket.refusal or ticket.caller.gone():
                    raise ServiceError(reason)
        finally:
            del self._pulse.waiting[ticket.name]

    async def _admit(self, ticket: SlotRequest) -> bool:
        day, currency = self._ledger.today(), self._settings.currency
        budgets = {"service_budget": self._budget, "profile_budget": ticket.caller.profile.daily_budget}
        caps = ("none" if budget is None else budget for budget in budgets.values())
        ticket.confirmed_at = asyncio.get_running_loop().time()
        try:
            reply, forgotten = await self._pulse.run("admit", ticket.name, str(day), currency, self._price, *caps)
        except RedisUnavailable:
            raise ServiceError(Outcome.REDIS_DOWN) from None
        if forgotten:
            self._pulse.wake_all()
        verdict: str = reply.decode()
        if verdict in budgets:
            budget = f"{currency} {to_decimal_text(budgets[verdict] or 0)}"
            raise ServiceError(Outcome[verdict.upper()], budget=budget, renews=self._ledger.renewal(day))
        return verdict == "admitted"

    def _mark_sent(self, ticket: SlotRequest) -> None:
        ticket.sent = True
        if ticket.is_late(asyncio.get_running_loop().time()):
            self._pulse.spawn(self._pulse.report_late(ticket))

    async def _settle(self, ticket: SlotRequest, outcome: Outcome) -> None:
        billing = outcome.billing if ticket.sent or outcome is Outcome.OK else Billing.FREE
        settlement = ticket.name, billing.value, outcome.word
        if outcome is not Outcome.REDIS_DOWN:  # that caller has waited for Redis once already
            with suppress(RedisUnavailable):
                await self._pulse.run("settle", *settlement)
                return
        self._pulse.unsettled.append(settlement)
