"""Finds the profile that a request's token belongs to."""

import re

from ..auth.credentials import AcceptedToken, Credentials
from ..auth.profiles import Grant, digest
from ..core.context import RequestContext
from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from .request import HttpRequest

_SCHEME = re.compile(r"(?:bearer[ \t]+)+", re.IGNORECASE)  # Some gateways add the scheme a second time.


def bearer_token(request: HttpRequest) -> str | None:
    """None if there is no Authorization header. A header with another scheme gives "", which is never a token."""
    if "authorization" not in request.headers:
        return None
    header = request.headers["authorization"]
    scheme = _SCHEME.match(header)
    return header[scheme.end() :].rstrip(" \t") if scheme else ""


def authenticate(token: str | None, credentials: Credentials, context: RequestContext) -> Grant:
    """Puts the token's profile into the context, or raises ServiceError."""
    credentials.refresh()
    if not credentials.ready:
        raise ServiceError(Outcome.NOT_READY)
    if token is None:
        raise ServiceError(Outcome.NO_TOKEN)
    # Only digests are compared, so the time that the comparison takes reveals nothing about a token.
    accepted = AcceptedToken(credentials, digest(token))
    if not credentials.registry or not (profile := accepted.current_profile()):
        raise ServiceError(Outcome.BAD_TOKEN)
    context.profile, context.token = profile, accepted
    return credentials.registry.grants[accepted.digest]
