"""Budget days, and the usage that the scripts record for them."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from ..auth.profiles import Profile
from ..config.settings import Settings
from .store import LimitStore

KEPT_DAYS = 400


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
class Budget:
    limit: int
    spent: int

    @property
    def left(self) -> int:
        return max(0, self.limit - self.spent)


@dataclass
class BudgetStatus:
    """Today, in millionths of the current currency."""

    spent: Counter[str]  # by profile
    service: Budget | None
    profiles: dict[str, Budget]


class Ledger:
    def __init__(self, store: LimitStore, settings: Settings, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self._settings = settings
        self._clock = clock

    def today(self) -> date:
        return datetime.fromtimestamp(self._clock(), self._settings.timezone).date()

    def renewal(self, day: date) -> str:
        return f"00:00 on {day + timedelta(days=1)} ({self._settings.timezone.key})"

    async def read(self, days: int) -> list[Row]:
        """The last `days` days, oldest first."""
        today = self.today()
        rows: list[Row] = []
        for age in reversed(range(days)):
            day = today - timedelta(days=age)
            rows += _parse(day, await self._store.usage(day))
        return rows

    async def budget_status(self, profiles: Iterable[Profile]) -> BudgetStatus:
        spent: Counter[str] = Counter()
        for row in await self.read(1):
            if row.currency == self._settings.currency:
                spent[row.profile] += row.money["cost"]
        budgets = {p.name: Budget(p.daily_budget, spent[p.name]) for p in profiles if p.daily_budget is not None}
        service = self._settings.budget
        return BudgetStatus(spent, None if service is None else Budget(service, spent.total()), budgets)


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
