"""Budget days, and the usage that the scripts record for them."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from ..auth.profiles import Profile
from ..config.settings import Settings
from ..core.budgets import Budget, Period, budgets_of
from ..core.outcomes import Billing
from .store import LimitStore

KEPT_DAYS = 400  # As in lua/ledger.lua.


@dataclass(kw_only=True, slots=True)
class Usage:
    """Calls by their billing, and money in millionths."""

    billed: int = 0
    unknown: int = 0
    free: int = 0
    cached: int = 0
    cost: int = 0
    saved: int = 0

    @property
    def by_billing(self) -> dict[Billing, int]:
        return dict(zip(Billing, (self.billed, self.unknown, self.free, self.cached), strict=True))

    def add(self, other: "Usage") -> None:
        for name in Usage.__dataclass_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))


@dataclass(slots=True)
class Row(Usage):
    day: date
    profile: str
    tool: str
    currency: str
    outcomes: dict[str, int] = field(default_factory=dict)


@dataclass
class BudgetStatus:
    spent_today: Counter[str]  # By profile, in millionths of the current currency.
    budgets: list[Budget]  # All that are set.


class Ledger:
    def __init__(self, store: LimitStore, settings: Settings, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self._settings = settings
        self._clock = clock
        self._past: dict[date, dict[str, int]] = {}  # The costs that were read of this month's earlier days.

    def today(self) -> date:
        return datetime.fromtimestamp(self._clock(), self._settings.timezone).date()

    async def read(self, days: int, last: date | None = None) -> list[Row]:
        """That many days, oldest first, up to `last` or today."""
        dates = [(last or self.today()) - timedelta(days=age) for age in reversed(range(days))]
        usage = await asyncio.gather(*map(self._store.usage, dates))
        return [row for day, fields in zip(dates, usage, strict=True) for row in _parse(day, fields)]

    async def budget_status(self, profiles: Iterable[Profile]) -> BudgetStatus:
        """Of the month's earlier days, it reads only what it has not read before."""
        today, cost = self.today(), f" {self._settings.currency} cost"
        budgets = budgets_of(profiles, self._settings, today)
        monthly = [name for each in budgets if each.period is Period.MONTH for name in self._store.cost_fields(each)]
        earlier = await self._earlier_days(today, monthly) if monthly else []
        usage = await self._store.usage(today)
        for budget in budgets:
            days = [usage, *earlier] if budget.period is Period.MONTH else [usage]
            budget.spent = sum(day.get(name, 0) for name in self._store.cost_fields(budget) for day in days)
        by_profile: Counter[str] = Counter()
        for name in filter(lambda name: name.endswith(cost), usage):
            by_profile[name.partition(" ")[0]] += usage[name]
        return BudgetStatus(by_profile, budgets)

    async def pack_closed_months(self) -> None:
        """This month and the last stay as they are, because earlier releases read only that form."""
        today = self.today()
        last_month = (today.replace(day=1) - timedelta(days=1)).replace(day=1)
        ages = range((today - last_month).days + 1, KEPT_DAYS + 1)
        if not await self._store.has_unpacked(today - timedelta(days=age) for age in ages):
            return
        for age in ages:
            if await self._store.has_unpacked([day := today - timedelta(days=age)]):
                await self._store.pack(day, (KEPT_DAYS + 1 - age) * 86400)

    async def _earlier_days(self, today: date, fields: list[str]) -> list[dict[str, int]]:
        """A day's total shows whether it has changed, as it does when a call is refunded after midnight."""
        currency = self._settings.currency

        async def costs(day: date) -> dict[str, int]:
            (total,) = await self._store.amounts(day, [currency])
            known = self._past.get(day, {})
            if known.get(currency) != total:
                known = {currency: total}
            if total and (missing := [name for name in fields if name not in known]):
                known |= zip(missing, await self._store.amounts(day, missing), strict=True)
            return known

        days = [today.replace(day=number) for number in range(1, today.day)]
        self._past = dict(zip(days, await asyncio.gather(*map(costs, days)), strict=True))
        return list(self._past.values())


def _parse(day: date, fields: dict[str, int]) -> list[Row]:
    rows: dict[tuple[str, ...], Row] = {}
    for name, value in sorted(fields.items()):
        parts = name.split(" ")
        if len(parts) == 1:  # the service's total
            continue
        profile, tool, currency, kind, *outcome = parts
        row = rows.setdefault((profile, tool, currency), Row(day, profile, tool, currency))
        setattr(row, kind, getattr(row, kind) + value)
        if outcome:
            row.outcomes[outcome[0]] = row.outcomes.get(outcome[0], 0) + value
    return list(rows.values())
