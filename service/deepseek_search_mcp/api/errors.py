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
_HEADERS = {
    Outcome.NO_TOKEN: {"www-authenticate": "Bearer"},
    Outcome.BAD_TOKEN: {"www-authenticate": "Bearer"},
    Outcome.BAD_METHOD: {"allow": "POST"},
    Outcome.BODY_TOO_LARGE: {"connection": "close"},
    Outcome.BODY_TIMEOUT: {"connection": "close"},
}


def error_headers(error: ServiceError) -> dict[str, str]:
    wait = {} if error.retry_after is None else {"retry-after": str(error.retry_after)}
    return _HEADERS.get(error.outcome, {}) | wait


def search_hints(field: str) -> dict[Outcome, str]:
    """Texts for the pages that a search may still have. `field` is what makes an API's search return page text."""
    outcomes = Outcome.PAGE_UNREADABLE, Outcome.PAGE_EMPTY, Outcome.PAGE_TOO_LARGE
    return {outcome: f"{outcome.text.removesuffix('.')}, or search for it with {field}." for outcome in outcomes}
