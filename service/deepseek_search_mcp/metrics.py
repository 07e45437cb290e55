"""Prometheus metrics.

Counters lie in files that all workers of one server share, so they outlive a worker and need no Redis. Gauges are
read from Redis at each scrape. Every label is a profile's name or a word from a closed set.
"""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from .config.credentials import Credentials
from .config.settings import Settings
from .exchange import Exchange
from .limits.ledger import Ledger
from .limits.store import Store
from .outcomes import Outcome
from .redis_link import RedisFailed

_BUCKETS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 35)


class Counters:
    """PROMETHEUS_MULTIPROC_DIR must be set before this module is imported: server.py does that."""

    def __init__(self) -> None:
        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"dsm_{name}", text, labels, registry=None)

        def histogram(name: str, text: str) -> Histogram:
            return Histogram(f"dsm_{name}", text, ["tool"], buckets=_BUCKETS, registry=None)

        self._calls = counter("calls", "Tool calls.", "profile", "tool", "outcome")
        self._refusals = counter("refusals", "Other requests that were refused.", "outcome")
        self._cache_hits = counter("cache_hits", "Calls that the cache answered.", "tool")
        self._queue = histogram("queue_seconds", "Wait for a turn.")
        self._upstream = histogram("upstream_seconds", "Time at DeepSeek.")
        self.redis_errors = counter("redis_errors", "Redis commands that failed.", "redis")
        self.failed_reloads = counter("failed_reloads", "Times that a worker found a secret file invalid.", "file")
        for label in ("limits", "cache"):
            self.redis_errors.labels(label)
        for label in ("key", "tokens"):
            self.failed_reloads.labels(label)

    def count(self, exchange: Exchange, outcome: Outcome) -> None:
        if not exchange.tool:
            self._refusals.labels(outcome.word).inc()
            return
        self._calls.labels(exchange.profile.name, exchange.tool, outcome.word).inc()
        if outcome is Outcome.CACHED:
            self._cache_hits.labels(exchange.tool).inc()
        if exchange.queue_seconds is not None:
            self._queue.labels(exchange.tool).observe(exchange.queue_seconds)
        if exchange.upstream_seconds is not None:
            self._upstream.labels(exchange.tool).observe(exchange.upstream_seconds)


class Scrape:
    def __init__(self, store: Store, ledger: Ledger, credentials: Credentials, settings: Settings) -> None:
        self._store = store
        self._ledger = ledger
        self._credentials = credentials
        self._settings = settings

    async def __call__(self) -> bytes:
        shared: list[Metric] = []
        with suppress(RedisFailed):
            shared = await self._from_redis() if await self._store.is_ready() else []
        valid = {(file,): not faults for file, faults in self._credentials.faults.items()}
        gauges = [
            *shared,
            _gauge("redis_up", "Whether the limits' Redis takes writes.", {(): bool(shared)}),
            _gauge("secret_file_valid", "Whether the file, as it is now, is valid.", valid, "file"),
            _gauge("worker_tasks", "asyncio tasks in the worker that answered.", {(): len(asyncio.all_tasks())}),
            _gauge("slots", "MCP_MAX_CONCURRENCY.", {(): self._settings.max_concurrency}),
        ]
        return await asyncio.to_thread(_exposition, gauges)

    async def _from_redis(self) -> list[Metric]:
        in_use, waiting = await self._store.run("load")
        roster, currency = self._credentials.roster, self._settings.currency
        today = await self._ledger.standing(roster.profiles.values() if roster else ())
        budgets = {("profile", name, currency): budget for name, budget in today.profiles.items()}
        if today.service:
            budgets["service", "", currency] = today.service
        whole = {labels: budget.whole / 1e6 for labels, budget in budgets.items()}
        left = {labels: budget.left / 1e6 for labels, budget in budgets.items()}
        by_profile = {(name, currency): amount / 1e6 for name, amount in today.spent.items()}
        return [
            _gauge("slots_in_use", "Upstream calls in flight.", {(): in_use}),
            _gauge("queue_length", "Calls that wait for a turn.", {(): waiting}),
            _gauge("spend_today", "Money spent in this budget day.", by_profile, "profile", "currency"),
            _gauge("budget", "Daily budget.", whole, "scope", "profile", "currency"),
            _gauge("budget_left", "What is left of it today.", left, "scope", "profile", "currency"),
        ]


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
