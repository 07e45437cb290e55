"""How Tavily's API says each outcome."""

from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ..errors import HTTP_STATUSES, error_headers, search_hints
from ..response import Response, to_json

# What is wrong with one page is not here, because it is listed in `failed_results`.
STATUSES = HTTP_STATUSES | {
    Outcome.BAD_ARGUMENT: 400,
    Outcome.HUNG_UP: 400,
    Outcome.REVOKED: 401,
    Outcome.TOOL_NOT_ALLOWED: 403,
    Outcome.QUEUE_TIMEOUT: 429,
    **dict.fromkeys((Outcome.SERVICE_BUDGET, Outcome.PROFILE_BUDGET), 432),
    **dict.fromkeys((Outcome.SHARED_CALL_LOST, Outcome.KEY_REFUSED, Outcome.NO_BALANCE), 502),
    **{outcome: 502 for outcome in Outcome if outcome.word.startswith("upstream_")},
    **dict.fromkeys((Outcome.REDIS_DOWN, Outcome.BREAKER_OPEN, Outcome.SHUTTING_DOWN), 503),
}
TEXTS = search_hints("include_raw_content") | {Outcome.BAD_METHOD: "This path accepts only POST."}


def error_response(error: ServiceError) -> Response:
    outcome, headers = error.outcome, error_headers(error)
    if outcome is Outcome.QUEUE_TIMEOUT:
        headers["retry-after"] = "2"
    return Response(outcome, STATUSES[outcome], to_json({"detail": {"error": TEXTS.get(outcome, error.text)}}), headers)
