"""Finds the budgets that have really reached 80% or 100%.

A call sees charges that may still be refunded. An alert is sent only once in a period, so it must wait for those.
"""

import time
from collections.abc import Container, Iterable
from dataclasses import replace

from ..auth.credentials import Credentials
from ..config.settings import Settings
from ..core.budgets import Budget
from ..limits.ledger import Ledger
from . import alert_texts
from .notifier import Alert


class BudgetAlerts:
    def __init__(self, ledger: Ledger, credentials: Credentials, settings: Settings) -> None:
        self._ledger = ledger
        self._credentials = credentials
        self._settings = settings
        self._suspected: dict[str, float] = {}  # The names of alerts, with the time at which a call first saw them.

    def observe(self, budgets: Iterable[Budget], already_sent: Container[str]) -> None:
        for budget in budgets:
            for name in self._reached(budget)[-1:]:
                if name not in already_sent:
                    self._suspected.setdefault(name, time.monotonic())

    async def confirm(self) -> dict[str, Alert]:
        """The alerts that are due, by name. One that depends on calls in flight stays suspected until they end."""
        suspected, due = dict(self._suspected), {}
        if not suspected:
            return {}
        still_open = set()
        for budget in (await self._ledger.budget_status(self._credentials.profiles)).budgets:
            certain = self._reached(replace(budget, spent=budget.spent - budget.unsettled))
            for name, is_spent in zip(self._reached(budget), (False, True), strict=False):
                if name not in suspected:
                    continue
                # The calls of a worker that was killed are never settled.
                if name in certain or time.monotonic() - suspected[name] > self._settings.deadline_seconds:
                    due[name] = alert_texts.budget(budget, is_spent, self._settings)
                else:
                    still_open.add(name)
        for name in suspected.keys() - still_open:
            del self._suspected[name]
        return due

    def _reached(self, budget: Budget) -> list[str]:
        """The names of the alerts that this budget has reached: none, that for 80%, or both."""
        levels = (80, 100) if budget.is_spent(self._settings.price) else (80,) if budget.is_nearly_spent else ()
        period_end = budget.period.next_start(budget.day)
        return [f"budget:{level}:{budget.period}:{period_end}:{budget.owner}" for level in levels]
