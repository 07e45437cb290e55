"""What the errors of all APIs share: the statuses of HTTP's own refusals, and the headers."""

from ..core.errors import ServiceError
from ..core.outcomes import Outcome

HTTP_STATUSES = {
    Outcome.NOT_FOUND: 404,
    Outcome.BAD_HOST: 421,
    Outcome.BAD_ORIGIN: 403,
    Outcome.NO_TOKEN: 401,
    Outcome.BAD_TOKEN: 401,
    Outcome.NOT_READY: 503,
    Outcome.BAD_METHOD: 405,
    Outcome.BODY_TOO_LARGE: 413,
    Outcome.BODY_TIMEOUT: 408,
    Outcome.BAD_CONTENT_TYPE: 400,
    Outcome.BAD_JSON: 400,
    Outcome.RATE_LIMITED: 429,
    Outcome.INTERNAL_ERROR: 500,
}
# For the APIs that refuse a tool call with a status, as MCP does not.
CALL_STATUSES = HTTP_STATUSES | {
    Outcome.BAD_ARGUMENT: 400,
    Outcome.HUNG_UP: 400,
    Outcome.REVOKED: 401,
    Outcome.TOOL_NOT_ALLOWED: 403,
    Outcome.PAUSED: 403,
    Outcome.QUEUE_TIMEOUT: 429,
    **dict.fromkeys((Outcome.SHARED_CALL_LOST, Outcome.KEY_REFUSED, Outcome.NO_BALANCE), 502),
    **{outcome: 502 for outcome in Outcome if outcome.word.startswith("upstream_")},
    **dict.fromkeys((Outcome.REDIS_DOWN, Outcome.BREAKER_OPEN, Outcome.SHUTTING_DOWN), 503),
}
BUDGET_OUTCOMES = Outcome.SERVICE_BUDGET, Outcome.GROUP_BUDGET, Outcome.PROFILE_BUDGET
_HEADERS = {
    Outcome.NO_TOKEN: {"www-authenticate": "Bearer"},
    Outcome.BAD_TOKEN: {"www-authenticate": "Bearer"},
    Outcome.QUEUE_TIMEOUT: {"retry-after": "2"},
    Outcome.BODY_TOO_LARGE: {"connection": "close"},
    Outcome.BODY_TIMEOUT: {"connection": "close"},
}


def error_headers(error: ServiceError, methods: str = "POST") -> dict[str, str]:
    if error.outcome is Outcome.BAD_METHOD:
        return {"allow": methods}
    wait = {} if error.retry_after is None else {"retry-after": str(error.retry_after)}
    return _HEADERS.get(error.outcome, {}) | wait


def search_hints(field: str) -> dict[Outcome, str]:
    """Texts for the pages that a search may still have. `field` is what makes an API's search return page text."""
    outcomes = Outcome.PAGE_UNREADABLE, Outcome.PAGE_EMPTY, Outcome.PAGE_TOO_LARGE
    return {outcome: f"{outcome.text.removesuffix('.')}, or search for it with {field}." for outcome in outcomes}
