"""The Origin check, and CORS for the origins that are allowed."""

from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from .request import HttpRequest
from .response import Response

_PREFLIGHT_HEADERS = {
    "access-control-allow-methods": "POST, GET, DELETE",
    "access-control-allow-headers": "authorization, content-type, accept, mcp-protocol-version, mcp-session-id, "
    "mcp-method, mcp-name",
    "access-control-max-age": "600",
}


class CorsPolicy:
    def __init__(self, allowed_origins: frozenset[str] | None) -> None:
        self._allowed_origins = allowed_origins or frozenset()

    def check_origin(self, request: HttpRequest) -> None:
        if "origin" in request.headers and request.headers["origin"].lower() not in self._allowed_origins:
            raise ServiceError(Outcome.BAD_ORIGIN)

    def answer_preflight(self, request: HttpRequest) -> Response | None:
        """Returns None if the request is not a preflight."""
        if request.method == "OPTIONS" and request.headers.keys() >= {"origin", "access-control-request-method"}:
            return Response(Outcome.OK, 204, headers=dict(_PREFLIGHT_HEADERS))
        return None

    def add_headers(self, request: HttpRequest, response: Response) -> None:
        if (origin := request.headers.get("origin", "")).lower() in self._allowed_origins:
            response.headers |= {
                "access-control-allow-origin": origin,
                "access-control-expose-headers": "x-mcp-outcome, x-request-id, retry-after, www-authenticate",
                "vary": "Origin",
            }
