"""How Tavily's API says each outcome."""

from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ..errors import BUDGET_OUTCOMES, CALL_STATUSES, error_headers, search_hints
from ..response import Response, to_json

# What is wrong with one page is not here, because it is listed in `failed_results`.
STATUSES = CALL_STATUSES | dict.fromkeys(BUDGET_OUTCOMES, 432)
TEXTS = search_hints("include_raw_content") | {Outcome.BAD_METHOD: "This path accepts only POST."}


def error_response(error: ServiceError) -> Response:
    outcome, headers = error.outcome, error_headers(error)
    return Response(outcome, STATUSES[outcome], to_json({"detail": {"error": TEXTS.get(outcome, error.text)}}), headers)
