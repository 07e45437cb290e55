"""DeepSeek's endpoints, and the outcome that each kind of failed request has."""

from dataclasses import dataclass, field

from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from .transport import Interruption, Reply


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    method: str = "POST"
    path: str
    timed_out: Outcome = Outcome.UPSTREAM_TIMEOUT
    too_large: Outcome = Outcome.UPSTREAM_TOO_LARGE
    page_statuses: dict[int, Outcome] = field(default_factory=dict)  # Statuses that describe the fetched page.


SEARCH = Endpoint(path="/v1/tools/search")
FETCH = Endpoint(
    path="/v1/tools/fetch",
    timed_out=Outcome.PAGE_TIMEOUT,
    too_large=Outcome.PAGE_TOO_LARGE,
    page_statuses={
        403: Outcome.PAGE_DENIED,
        404: Outcome.PAGE_UNREADABLE,
        500: Outcome.PAGE_FAILED,
        504: Outcome.PAGE_SLOW,
    },
)
BALANCE = Endpoint(method="GET", path="/user/balance", too_large=Outcome.UPSTREAM_MALFORMED)

_COMMON_STATUSES = {
    400: Outcome.UPSTREAM_REJECTED,
    401: Outcome.KEY_REFUSED,
    402: Outcome.NO_BALANCE,
    413: Outcome.UPSTREAM_REJECTED,
    422: Outcome.UPSTREAM_REJECTED,
    429: Outcome.UPSTREAM_THROTTLED,
}


def checked_body(endpoint: Endpoint, reply: Reply) -> bytearray:
    """The body of a complete reply with status 200. Anything else raises ServiceError."""
    if reply.status == 200 and not reply.interruption:
        return reply.body
    raise ServiceError(_outcome(endpoint, reply))


def _outcome(endpoint: Endpoint, reply: Reply) -> Outcome:
    if not reply.request_was_sent:
        return Outcome.UPSTREAM_UNREACHABLE
    if reply.status is None or reply.status == 200:
        if reply.interruption is Interruption.TIMED_OUT:
            return endpoint.timed_out
        if reply.interruption is Interruption.TOO_LARGE:
            return endpoint.too_large
        return Outcome.UPSTREAM_MALFORMED
    # A 404 about the page has a body. A 404 without one means that the API's own address is wrong.
    if reply.status == 404 and not reply.body and not reply.interruption:
        return Outcome.UPSTREAM_FAILED
    return endpoint.page_statuses.get(reply.status) or _COMMON_STATUSES.get(reply.status, Outcome.UPSTREAM_FAILED)
