"""Budget days, and the usage that the scripts record for them."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from ..auth.profiles import Profile
from ..config.money import optional_millionths
from ..config.settings import Settings
from ..core.budgets import Budget, Period
from .store import LimitStore


@dataclass
class Row:
    day: date
    profile: str
    tool: str
    currency: str
    calls: Counter[str] = field(default_factory=Counter)  # by billing
    outcomes: Counter[str] = field(default_factory=Counter)
    money: Counter[str] = field(default_factory=Counter)  # "cost" and "saved", in millionths


@dataclass
class BudgetStatus:
    spent_today: Counter[str]  # By profile, in millionths of the current currency.
    budgets: list[Budget]  # All that are set. The service's come first.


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
                unsettled[row.profile] += settings.price * row.outcomes["unsettled"] if row.day == today else 0
                for period in Period if row.day == today else [Period.MONTH]:
                    spent[period][row.profile] += row.money["cost"]
        limits: list[tuple[str | None, int | None, int | None]] = [
            (None, optional_millionths(settings.daily_budget), optional_millionths(settings.monthly_budget)),
            *((profile.name, profile.daily_budget, profile.monthly_budget) for profile in profiles),
        ]
        budgets = [
            Budget(name, period, today, limit, _part(spent[period], name), _part(unsettled, name))
            for name, daily, monthly in limits
            for period, limit in ((Period.DAY, daily), (Period.MONTH, monthly))
            if limit is not None
        ]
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
        if outcome:
            row.calls[kind] += value
            row.outcomes[outcome[0]] += value
        else:
            row.money[kind] += value
    return list(rows.values())
