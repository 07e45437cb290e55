"""Answers /healthz, /readyz and /metrics for any Host, and passes every other request on."""

from collections.abc import Awaitable, Callable

from starlette.types import ASGIApp, Receive, Scope, Send

from ..auth.profiles import digest
from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from .authentication import bearer_token
from .mcp.errors import error_response
from .request import HttpRequest
from .response import Response

_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


class HealthMiddleware:
    def __init__(
        self,
        app: ASGIApp,
        is_ready: Callable[[], Awaitable[bool]],
        metrics: Callable[[], Awaitable[bytes]],
        metrics_token: str | None,
    ) -> None:
        self._app = app
        self._is_ready = is_ready
        self._metrics = metrics
        self._metrics_digest = digest(metrics_token) if metrics_token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"] if scope["method"] in ("GET", "HEAD") else None
        if path == "/healthz" or (path == "/readyz" and await self._is_ready()):
            response = Response(Outcome.OK, 200, b'{"status":"ok"}')
        elif path == "/readyz":
            response = Response(Outcome.NOT_READY, 503, b'{"status":"unavailable"}')
        elif path == "/metrics" and self._metrics_digest:
            response = await self._scrape(bearer_token(HttpRequest(scope, receive)))
        else:
            return await self._app(scope, receive, send)
        return await response.send(send)

    async def _scrape(self, token: str | None) -> Response:
        if token is None:
            return error_response(ServiceError(Outcome.NO_TOKEN))
        if digest(token) != self._metrics_digest:
            return error_response(ServiceError(Outcome.BAD_TOKEN))
        return Response(Outcome.OK, 200, await self._metrics(), {"content-type": _PROMETHEUS_TEXT})
