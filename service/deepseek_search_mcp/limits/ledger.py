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

    def today(self) -> date:
        return datetime.fromtimestamp(self._clock(), self._settings.timezone).date()

    async def read(self, days: int, last: date | None = None) -> list[Row]:
        """That many days, oldest first, up to `last` or today."""
        dates = [(last or self.today()) - timedelta(days=age) for age in reversed(range(days))]
        usage = await asyncio.gather(*map(self._store.usage, dates))
        return [row for day, fields in zip(dates, usage, strict=True) for row in _parse(day, fields)]

    async def budget_status(self, profiles: Iterable[Profile]) -> BudgetStatus:
        settings, today = self._settings, self.today()
        spent: dict[Period, Counter[str]] = {period: Counter() for period in Period}
        unsettled: Counter[str] = Counter()
        for row in await self.read(today.day, today):
            if row.currency == settings.currency:
                unsettled[row.profile] += settings.price * row.outcomes.get("unsettled", 0) if row.day == today else 0
                for period in Period if row.day == today else [Period.MONTH]:
                    spent[period][row.profile] += row.cost
        budgets = budgets_of(profiles, settings, today)
        for budget in budgets:
            budget.spent, budget.unsettled = _part(spent[budget.period], budget.owner), _part(unsettled, budget.owner)
        return BudgetStatus(spent[Period.DAY], budgets)


def _part(amounts: Counter[str], profile: str | None) -> int:
    return amounts[profile] if profile else amounts.total()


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
