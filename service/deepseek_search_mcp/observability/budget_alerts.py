"""Finds the budgets that have really reached 80% or 100%.

A call sees charges that may still be refunded. An alert is sent only once in a period, so it must wait for those.
"""

import time
from collections.abc import Iterable
from dataclasses import replace

from cachetools import TTLCache

from ..config.settings import Settings
from ..core.budgets import Budget
from ..limits.store import LimitStore
from . import alert_texts
from .alert_texts import Alert


class BudgetAlerts:
    """It asks Redis only about the budgets that a call has just seen near their end."""

    def __init__(self, store: LimitStore, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._suspected: dict[str, tuple[Budget, float]] = {}  # By the alert's name, with when a call first saw it.
        self._confirmed: TTLCache[str, bool] = TTLCache(100_000, 3600)

    def observe(self, budgets: Iterable[Budget]) -> None:
        for budget in budgets:
            for name in self._reached(budget)[-1:]:
                if name not in self._confirmed:
                    self._suspected.setdefault(name, (replace(budget), time.monotonic()))

    async def confirm(self) -> dict[str, Alert]:
        """The alerts that are due, by name. One that depends on calls in flight stays suspected until they end."""
        suspected, due = dict(self._suspected), {}
        for day in {budget.day for budget, _ in suspected.values()}:
            await self._store.read_spending([budget for budget, _ in suspected.values() if budget.day == day])
        for name, (budget, seen_at) in suspected.items():
            if name in (reached := self._reached(budget)):
                is_certain = name in self._reached(replace(budget, spent=budget.spent - budget.unsettled))
                if not is_certain and time.monotonic() - seen_at < self._settings.deadline_seconds:
                    continue
                due[name] = alert_texts.budget(budget, name != reached[0], self._settings)
                self._confirmed[name] = True
            del self._suspected[name]
        return due

    def _reached(self, budget: Budget) -> list[str]:
        """The alerts that this budget has reached: none, that for 80%, or both. A new limit has new names."""
        levels = (80, 100) if budget.is_spent(self._settings.price) else (80,) if budget.is_nearly_spent else ()
        period_end = budget.period.next_start(budget.day)
        return [f"budget:{level}:{budget.period}:{period_end}:{budget.limit}:{budget.whose}" for level in levels]
