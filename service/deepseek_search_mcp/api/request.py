"""Reading a request's headers."""

from starlette.types import Scope

from ..auth.profiles import digest
from ..core.outcomes import Outcome, ServiceError


def read_headers(scope: Scope) -> dict[bytes, str]:
    """A repeated header is joined with commas, which makes a second Host, Origin or token invalid."""
    headers: dict[bytes, str] = {}
    for name, raw in scope["headers"]:
        value = raw.decode("latin-1")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def bearer_digest(headers: dict[bytes, str]) -> str:
    """Only digests are compared, so the time that it takes says nothing about a token."""
    if b"authorization" not in headers:
        raise ServiceError(Outcome.NO_TOKEN)
    scheme, _, token = headers[b"authorization"].partition(" ")
    if scheme.lower() != "bearer":
        raise ServiceError(Outcome.BAD_TOKEN)
    return digest(token.strip(" \t"))
