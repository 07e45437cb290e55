"""How SearXNG's API says each outcome."""

from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ..errors import BUDGET_OUTCOMES, CALL_STATUSES, error_headers
from ..response import Response, to_json

STATUSES = CALL_STATUSES | dict.fromkeys(BUDGET_OUTCOMES, 429)
TEXTS = {
    Outcome.NO_TOKEN: "The request has no token. Send it as Bearer, as X-API-Key, or as the password of Basic.",
    Outcome.BAD_TOKEN: "The token is wrong, expired or revoked. Ask the operator for a new one.",
    Outcome.BAD_METHOD: "This path accepts only GET, or POST with a form.",
    Outcome.BAD_CONTENT_TYPE: "Send the body with Content-Type: application/x-www-form-urlencoded.",
}


def error_response(error: ServiceError) -> Response:
    """A 401 has no Basic challenge. A browser would remember the token, and send it for another site's link."""
    body = to_json({"error": TEXTS.get(error.outcome, error.text)})
    return Response(error.outcome, STATUSES[error.outcome], body, error_headers(error, "GET, POST"))
