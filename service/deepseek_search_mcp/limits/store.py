"""The limits' Lua scripts as typed methods. They run on Redis, or on the embedded store if there is no REDIS_URL."""

import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from datetime import date
from enum import StrEnum
from importlib.resources import files
from typing import Any, NamedTuple

from pydantic_core import to_json

from ..auth.profiles import TOOLS, Profile
from ..config.settings import Settings
from ..core.budgets import Budget, Period, Scope, budgets_of
from ..core.outcomes import Billing, Health, Outcome
from ..storage.clients import client_for, embedded_client
from ..storage.connection import PipelinedConnection
from ..storage.errors import RedisUnavailable
from ..storage.keys import key_base
from ..storage.scripts import Script
from .slot_request import CallId

_TIMEOUT = 0.7  # So that a call is refused within a second when Redis stalls.
NEARLY_FULL = 0.8  # Of Redis's maxmemory.
_EMBEDDED_TIMEOUT = 60  # The embedded store can be busy, but it is never down.

# Each script is clock.lua, then the shared files that are listed here, then its own file. Arguments go by name.
_ARGUMENTS = "local base, args = KEYS[1], cjson.decode(ARGV[1])"
_SHARED_FILES = {
    "window": ("recent",),
    "admit": ("slots", "queue", "ledger", "breaker"),
    "settle": ("slots", "queue", "ledger", "breaker", "recent"),
    "tick": ("slots", "queue", "ledger"),
    "late": ("slots",),
    "saving": ("ledger", "recent"),
    "activity": ("recent",),
    "month": (),
    "spending": ("ledger",),
    "pack": ("ledger",),
    "load": (),
    "memory": (),
    "ready": (),
}


class Book(StrEnum):
    """As in lua/ledger.lua."""

    PROFILES = "usage"
    GROUPS = "groups"


class Verdict(StrEnum):
    ADMITTED = "admitted"
    WAITING = "waiting"
    ALREADY_SETTLED = "already_settled"
    OVER_BUDGET = "over_budget"
    BREAKER_OPEN = "breaker_open"


class BreakerChange(StrEnum):
    OPENED = "opened"
    CLOSED = "closed"
    UNCHANGED = "unchanged"


class BreakerState(NamedTuple):
    is_open: bool
    failures: int  # In a row.
    first_failure: float  # Unix time.
    last_failure: float


class AdmitReply(NamedTuple):
    verdict: Verdict
    worker_was_forgotten: bool  # Redis took this worker for dead, and may have dropped its waiting calls.
    paused_seconds: float  # Until an open breaker lets a call through.
    budgets: list[Budget]  # As they stood before this call.


class TickReply(NamedTuple):
    worker_was_forgotten: bool
    paced_seconds: float  # Until pacing lets the next waiting call go, or 0.
    offered: list[str]  # This worker's calls that have been offered a slot.


class Settlement(NamedTuple):
    call: CallId
    billing: Billing
    outcome: Outcome | None  # None for a cancelled lease, which leaves no trace in the ledger.
    health: Health


class Load(NamedTuple):
    slots_in_use: int
    waiting: int


def _lua(name: str) -> str:
    return (files(__package__) / "lua" / f"{name}.lua").read_text(encoding="utf-8")


class LimitStore:
    """Every method but `is_ready` can raise RedisUnavailable."""

    def __init__(self, connection: PipelinedConnection, settings: Settings, clock: str | None = None) -> None:
        """`clock` replaces clock.lua, for tests that control the time."""
        self._connection = connection
        self._settings = settings
        self._base = key_base(settings.redis_prefix, "limits")
        self._price = {"currency": settings.currency, "price": str(settings.price)}
        self._slots = {
            "slots": settings.max_concurrency,
            "qps": {"search": settings.search_qps, "fetch": settings.fetch_qps},
            "breaker_threshold": settings.breaker_failures,
        }
        self._scripts = {
            name: Script("\n".join([_ARGUMENTS, clock or _lua("clock"), *map(_lua, shared), _lua(name)]))
            for name, shared in _SHARED_FILES.items()
        }

    async def count_request(self, window: str, request_id: str, limit: int, is_tool_call: bool = False) -> int:
        """Returns 0, or the milliseconds until that window has room for another request."""
        return int(await self.run("window", window=window, id=request_id, limit=limit, is_tool_call=is_tool_call))

    async def admit(self, call: CallId, day: date, profile: Profile) -> AdmitReply:
        budgets = budgets_of([profile], self._settings, day)
        charge = {"day": str(day), "group": profile.group_name, "budgets": self.describe(budgets), **self._price}
        verdict, forgotten, paused_ms, spent = await self.run("admit", call=str(call), **charge, **self._slots)
        return AdmitReply(Verdict(verdict.decode()), bool(forgotten), paused_ms / 1000, _with_spending(budgets, spent))

    async def settle(self, settlement: Settlement) -> BreakerChange:
        call, billing, outcome, health = settlement
        ending = {"outcome": outcome.word if outcome else False, "is_served": bool(outcome and not outcome.is_error)}
        change = await self.run("settle", call=str(call), billing=billing, health=health, **ending, **self._slots)
        return BreakerChange(change.decode())

    async def breaker(self, tool: str) -> BreakerState:
        state = await self.call("HGETALL", f"breaker:{tool}")
        failures, first_ms, last_ms = (float(state.get(name, 0)) for name in (b"failures", b"first", b"last"))
        is_open = b"until" in state and self._settings.breaker_failures > 0
        return BreakerState(is_open, int(failures), first_ms / 1000, last_ms / 1000)

    async def tick(self, worker: str, leases_to_renew: Iterable[CallId]) -> TickReply:
        leases = list(map(str, leases_to_renew))
        forgotten, paced_ms, *offered = await self.run("tick", worker=worker, leases=leases, **self._slots)
        return TickReply(bool(forgotten), paced_ms / 1000, [call.decode() for call in offered])

    async def report_late(self, call: CallId) -> None:
        await self.run("late", call=str(call), **self._slots)

    async def record_saving(self, request_id: str, day: date, profile: Profile, tool: str) -> list[Budget]:
        budgets = budgets_of([profile], self._settings, day)
        account = {"day": str(day), "profile": profile.name, "group": profile.group_name, "tool": tool, **self._price}
        spent = await self.run("saving", id=request_id, account=account, budgets=self.describe(budgets), **self._price)
        return _with_spending(budgets, spent)

    async def load(self) -> Load:
        return Load(*await self.run("load"))

    async def memory_share(self) -> float:
        """How much of its maxmemory Redis uses. It is 0 if there is no such limit, or if Redis does not say."""
        used, most = await self.run("memory") if self._settings.redis_url else (0, 0)
        return float(used / most) if most else 0.0

    async def read_spending(self, budgets: list[Budget]) -> None:
        """Brings `spent` and `unsettled` up to date. The budgets must all be for one day."""
        spent, calls = await self.run("spending", day=str(budgets[0].day), budgets=self.describe(budgets))
        owners = [dict(zip(Scope, f" {call.decode()}".split(" "), strict=True)) for call in calls]
        for budget in _with_spending(budgets, spent):
            budget.unsettled = self._settings.price * sum(each[budget.scope] == budget.owner for each in owners)

    async def claim_alert(self, name: str, seconds: int) -> bool:
        """True for only one caller among all workers, until the claim expires or is released."""
        return bool(await self.call("SET", f"alert:{name}", time.time(), "NX", "EX", seconds))

    async def release_alert(self, name: str, if_claimed_before: float) -> bool:
        """True for only one caller, and only if there was such a claim."""
        key = f"alert:{name}"
        claimed_at = await self.call("GET", key)
        return bool(claimed_at and float(claimed_at) < if_claimed_before and await self.call("DEL", key))

    def subscribe_to_offers(self, worker: str, on_offer: Callable[[str], None]) -> None:
        """`on_offer` gets the id of each of this worker's calls that is offered a slot."""
        self._connection.subscribe(f"{self._base}wake:{worker}", lambda call: on_offer(call.decode(errors="replace")))

    async def is_ready(self) -> bool:
        """It runs a script that writes, because a Redis that cannot do so still answers PING."""
        try:
            await self.run("ready")
        except RedisUnavailable:
            return False
        return True

    async def call(self, command: str, key: str, *arguments: object) -> Any:
        return await self._connection.call(command, self.key(key), *arguments)

    def key(self, name: str) -> str:
        return self._base + name

    async def run(self, script: str, **arguments: object) -> Any:
        return await self._scripts[script].run(self._connection, self._base, to_json(arguments))

    def describe(self, budgets: list[Budget]) -> list[dict[str, object]]:
        """As `spending` in lua/ledger.lua reads them."""
        return [
            {"limit": each.limit, "is_monthly": each.period is Period.MONTH, "book": book, "fields": fields}
            for each in budgets
            for book, fields in [self.cost_fields(each)]
        ]

    def cost_fields(self, budget: Budget) -> tuple[Book, list[str]]:
        """The fields of a day's book whose sum counts against the budget."""
        currency, book = self._settings.currency, Book.GROUPS if budget.scope is Scope.GROUP else Book.PROFILES
        return book, [f"{budget.owner} {tool} {currency} cost" for tool in TOOLS] if budget.owner else [currency]


def _with_spending(budgets: list[Budget], spent: list[int]) -> list[Budget]:
    for budget, amount in zip(budgets, spent, strict=True):
        budget.spent = amount
    return budgets


@asynccontextmanager
async def open_limit_store(
    settings: Settings, on_failure: Callable[[str], None] = lambda kind: None
) -> AsyncIterator[LimitStore]:
    if settings.redis_url:
        connection = PipelinedConnection(client_for(settings.redis_url.get_secret_value()), _TIMEOUT, on_failure)
    else:
        connection = PipelinedConnection(embedded_client(), _EMBEDDED_TIMEOUT, on_failure)
    async with connection:
        yield LimitStore(connection, settings)
