"""DeepSeek's endpoints, and the outcome that each kind of failed request has."""

from dataclasses import dataclass, field

from ..core.errors import ServiceError
from ..core.outcomes import Health, Outcome
from .transport import Interruption, Reply
from .wire import is_deepseek_error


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
    if reply.interruption is Interruption.NOT_CONNECTED:
        raise ServiceError(Outcome.UPSTREAM_UNREACHABLE)
    if reply.status is not None and reply.status != 200:
        raise _status_error(endpoint, reply.status, reply)
    if reply.interruption is Interruption.TIMED_OUT:
        raise ServiceError(endpoint.timed_out)
    if reply.interruption is Interruption.TOO_LARGE:
        raise ServiceError(endpoint.too_large)
    if reply.interruption:
        raise ServiceError(Outcome.UPSTREAM_MALFORMED)
    return reply.body


def _status_error(endpoint: Endpoint, status: int, reply: Reply) -> ServiceError:
    is_from_deepseek = is_deepseek_error(reply.body)
    if status in (403, 404) and not is_from_deepseek:
        return ServiceError(Outcome.UPSTREAM_BLOCKED)
    # A caller's URL can provoke a fetch's 5xx, so that never counts as an outage. One profile could pause the others.
    if status >= 500 and endpoint is not FETCH:
        health = Health.DOWN
    else:
        health = Health.UP if is_from_deepseek else Health.UNKNOWN
    outcome = endpoint.page_statuses.get(status) or _COMMON_STATUSES.get(status, Outcome.UPSTREAM_FAILED)
    return ServiceError(outcome, health=health)
