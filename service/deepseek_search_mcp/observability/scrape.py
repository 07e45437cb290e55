"""What /metrics answers: the counters, and gauges that are read from Redis at each scrape."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from ..auth.credentials import Credentials
from ..auth.profiles import TOOLS
from ..config.settings import Settings
from ..core.budgets import Budget, Period, Scope
from ..limits.ledger import Ledger
from ..limits.store import LimitStore
from ..storage.errors import RedisUnavailable


class MetricsPage:
    def __init__(self, store: LimitStore, ledger: Ledger, credentials: Credentials, settings: Settings) -> None:
        self._store = store
        self._ledger = ledger
        self._credentials = credentials
        self._settings = settings

    async def __call__(self) -> bytes:
        shared: list[Metric] = []
        with suppress(RedisUnavailable):
            shared = await self._from_redis() if await self._store.is_ready() else []
        valid = {(file,): not errors for file, errors in self._credentials.errors.items()}
        gauges = [
            *shared,
            _gauge("redis_up", "Whether the limits' Redis takes writes.", {(): bool(shared)}),
            _gauge("secret_file_valid", "Whether the file, as it is now, is valid.", valid, "file"),
            _gauge("worker_tasks", "asyncio tasks in the worker that answered.", {(): len(asyncio.all_tasks())}),
            _gauge("slots", "MCP_MAX_CONCURRENCY.", {(): self._settings.max_concurrency}),
        ]
        return await asyncio.to_thread(_exposition, gauges)

    async def _from_redis(self) -> list[Metric]:
        in_use, waiting = await self._store.load()
        currency = self._settings.currency
        status = await self._ledger.budget_status(self._credentials.profiles, self._credentials.groups)
        by_profile = {(name, currency): amount / 1e6 for name, amount in status.spent_today.items()}
        is_open = {(tool,): (await self._store.breaker(tool)).is_open for tool in TOOLS}
        return [
            _gauge("breaker_open", "Whether the tool's circuit breaker is open.", is_open, "tool"),
            _gauge("slots_in_use", "Upstream calls in flight.", {(): in_use}),
            _gauge("queue_length", "Calls that are waiting for a slot.", {(): waiting}),
            _gauge("spend_today", "Money spent in this budget day.", by_profile, "profile", "currency"),
            *self._budget_gauges("budget", Period.DAY, status.budgets),
            *self._budget_gauges("monthly_budget", Period.MONTH, status.budgets),
        ]

    def _budget_gauges(self, name: str, period: Period, budgets: list[Budget]) -> list[Metric]:
        limits = GaugeMetricFamily(f"dsm_{name}", f"The {period} budget.")
        left = GaugeMetricFamily(f"dsm_{name}_left", f"What is left of the {period} budget.")
        for budget in (budget for budget in budgets if budget.period is period):
            labels = {"scope": budget.scope.value, "profile": "", "currency": self._settings.currency}
            labels["group" if budget.scope is Scope.GROUP else "profile"] = budget.owner
            limits.add_sample(limits.name, labels, budget.limit / 1e6)
            left.add_sample(left.name, labels, budget.left / 1e6)
        return [limits, left]


def _gauge(name: str, text: str, values: Mapping[Any, float], *labels: str) -> Metric:
    gauge = GaugeMetricFamily(f"dsm_{name}", text, labels=labels)
    for label_values, value in values.items():
        gauge.add_metric(label_values, value)
    return gauge


class _Collected:
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self._metrics


def _exposition(gauges: list[Metric]) -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    registry.register(_Collected(gauges))
    return generate_latest(registry)
