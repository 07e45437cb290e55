"""Tells the operator what happens, through the log and the metrics."""

import time
from collections.abc import Callable

from ..core.context import RequestContext
from ..core.errors import ServiceError
from ..core.outcomes import Billing, Outcome
from .counters import Counters
from .events import RequestEvent
from .log import Log

_REPEAT_SECONDS = 10  # A problem that continues is logged at most this often.
_NEEDS_THE_OPERATOR = {
    Outcome.KEY_REFUSED,
    Outcome.NO_BALANCE,
    Outcome.UPSTREAM_UNREACHABLE,
    Outcome.UPSTREAM_BLOCKED,
    Outcome.UPSTREAM_FAILED,
    Outcome.UPSTREAM_MALFORMED,
    Outcome.UPSTREAM_TIMEOUT,
}
_BILLED_FIELD = {Billing.BILLED: True, Billing.UNKNOWN: None, Billing.FREE: False, Billing.CACHED: False}


class Reporter:
    def __init__(self, log: Log, counters: Counters | None) -> None:
        self._log = log
        self._counters = counters
        self._listeners: list[Callable[[RequestEvent], None]] = [counters.count] if counters else []
        self._last_logged: dict[tuple[str, ...], float] = {}

    def add_listener(self, listener: Callable[[RequestEvent], None]) -> None:
        self._listeners.append(listener)

    def request_ended(self, context: RequestContext, outcome: Outcome, status: int) -> None:
        if outcome is Outcome.OK and not context.stats.tool:  # A handshake, a ping or a preflight.
            return
        event = RequestEvent(context.request_id, context.profile.name, outcome, status, context.stats)
        for listener in self._listeners:
            listener(event)
        if outcome in _NEEDS_THE_OPERATOR:
            self._log_problem("upstream_fault", outcome=outcome.word)
        if self._log.wants_calls:
            self._log_call(event)

    def to_service_error(self, error: Exception, context: RequestContext) -> ServiceError:
        """Any other exception is a bug. It is logged, and the caller gets a fixed text instead of its message."""
        if isinstance(error, ServiceError):
            return error
        self._log.exception(error, request_id=context.request_id)
        return ServiceError(Outcome.INTERNAL_ERROR)

    def redis_failed(self, redis: str, kind: str) -> None:
        if self._counters:
            self._counters.redis_errors.labels(redis).inc()
        self._log_problem("redis_error", redis=redis, type=kind)

    def breaker_changed(self, tool: str, is_open: bool) -> None:
        if is_open and self._counters:
            self._counters.breaker_openings.labels(tool).inc()
        self._log.event("breaker_opened" if is_open else "breaker_closed", tool=tool)

    def secret_file_changed(self, file: str, errors: tuple[str, ...]) -> None:
        """The file has become invalid or, if there are no errors, valid again."""
        if errors and self._counters:
            self._counters.failed_reloads.labels(file).inc()
        self._log.event("secret_file_invalid" if errors else "secret_file_mended", file=file, faults=errors)

    def _log_call(self, event: RequestEvent) -> None:
        self._log.event(
            "call",
            request_id=event.request_id,
            profile=event.profile or None,
            tool=event.stats.tool or None,
            outcome=event.outcome.word,
            status=event.status,
            queue_ms=round((event.stats.queue_seconds or 0) * 1000),
            upstream_ms=round((event.stats.upstream_seconds or 0) * 1000),
            billed=_BILLED_FIELD[event.stats.billing],
        )

    def _log_problem(self, event: str, **fields: str) -> None:
        key, now = (event, *fields.values()), time.monotonic()
        if key not in self._last_logged or now - self._last_logged[key] >= _REPEAT_SECONDS:
            self._last_logged[key] = now
            self._log.event(event, **fields)
