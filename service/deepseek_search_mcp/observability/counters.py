"""Prometheus counters. All workers of a server share their files, so they outlive a worker and need no Redis."""

from prometheus_client import Counter, Histogram

from ..auth.profiles import TOOLS
from ..core.outcomes import Outcome
from .events import RequestEvent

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
        self._queue = histogram("queue_seconds", "Time spent waiting for a slot.")
        self._upstream = histogram("upstream_seconds", "Time at DeepSeek.")
        self.redis_errors = counter("redis_errors", "Redis commands that failed.", "redis")
        self.failed_reloads = counter("failed_reloads", "Times that a worker found a secret file invalid.", "file")
        self.breaker_openings = counter("breaker_openings", "Times that a circuit breaker opened.", "tool")
        for tool in TOOLS:
            self.breaker_openings.labels(tool)
        for label in ("limits", "cache"):
            self.redis_errors.labels(label)
        for label in ("key", "tokens"):
            self.failed_reloads.labels(label)

    def count(self, event: RequestEvent) -> None:
        stats, outcome = event.stats, event.outcome
        if not stats.tool:
            self._refusals.labels(outcome.word).inc()
            return
        self._calls.labels(event.profile, stats.tool, outcome.word).inc()
        if outcome is Outcome.CACHED:
            self._cache_hits.labels(stats.tool).inc()
        if stats.queue_seconds is not None:
            self._queue.labels(stats.tool).observe(stats.queue_seconds)
        if stats.upstream_seconds is not None:
            self._upstream.labels(stats.tool).observe(stats.upstream_seconds)
