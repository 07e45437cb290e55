"""What the operator hears of: each event goes to the log and to the metrics."""

import time

from ..core.context import RequestContext
from ..core.outcomes import Billing, Outcome
from .counters import Counters
from .log import Log

_QUIET_SECONDS = 10  # between two lines about one lasting fault
_OPERATORS_TO_MEND = (Outcome.KEY_REFUSED, Outcome.NO_BALANCE, Outcome.UPSTREAM_UNREACHABLE)
_BILLED = {Billing.BILLED: True, Billing.UNKNOWN: None}


class Reporter:
    def __init__(self, log: Log, counters: Counters | None) -> None:
        self._log = log
        self._counters = counters
        self._last_logged: dict[tuple[str, ...], float] = {}

    def request(self, context: RequestContext, status: int) -> None:
        outcome = context.outcome or Outcome.INTERNAL_ERROR
        if self._counters:
            self._counters.count(context, outcome)
        if outcome in _OPERATORS_TO_MEND:
            self._lasting_fault("upstream_fault", outcome=outcome.word)
        if self._log.wants_calls:
            self._log.event(
                "call",
                request_id=context.request_id,
                profile=context.profile.name or None,
                tool=context.tool or None,
                outcome=outcome.word,
                status=status,
                queue_ms=round((context.queue_seconds or 0) * 1000),
                upstream_ms=round((context.upstream_seconds or 0) * 1000),
                billed=_BILLED.get(context.billing, False),
            )

    def redis_failed(self, redis: str, kind: str) -> None:
        if self._counters:
            self._counters.redis_errors.labels(redis).inc()
        self._lasting_fault("redis_error", redis=redis, type=kind)

    def secret_file(self, file: str, faults: tuple[str, ...]) -> None:
        if faults and self._counters:
            self._counters.failed_reloads.labels(file).inc()
        self._log.event("secret_file_invalid" if faults else "secret_file_mended", file=file, faults=faults)

    def _lasting_fault(self, event: str, **fields: str) -> None:
        key, now = (event, *fields.values()), time.monotonic()
        if key not in self._last_logged or now - self._last_logged[key] >= _QUIET_SECONDS:
            self._last_logged[key] = now
            self._log.event(event, **fields)
