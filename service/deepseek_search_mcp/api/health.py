"""`/healthz`, `/readyz` and `/metrics`, ahead of the gate."""

from collections.abc import Awaitable, Callable

from starlette.types import ASGIApp, Receive, Scope, Send

from ..auth.profiles import digest
from ..core.outcomes import Outcome, ServiceError
from .request import bearer_digest, read_headers
from .response import Reply, refusal

_TEXT = "text/plain; version=0.0.4; charset=utf-8"


class Probes:
    def __init__(
        self,
        app: ASGIApp,
        readiness: Callable[[], Awaitable[bool]],
        metrics: Callable[[], Awaitable[bytes]] | None,
        metrics_token: str,
    ) -> None:
        self._app = app
        self._readiness = readiness
        self._metrics = metrics
        self._metrics_digest = digest(metrics_token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"] if scope["method"] in ("GET", "HEAD") else None
        if path == "/healthz" or (path == "/readyz" and await self._readiness()):
            reply = Reply(Outcome.OK, 200, b'{"status":"ok"}')
        elif path == "/readyz":
            reply = Reply(Outcome.NOT_READY, 503, b'{"status":"unavailable"}')
        elif path == "/metrics" and self._metrics:
            reply = await self._scrape(scope, self._metrics)
        else:
            return await self._app(scope, receive, send)
        return await reply.send(send)

    async def _scrape(self, scope: Scope, metrics: Callable[[], Awaitable[bytes]]) -> Reply:
        try:
            if bearer_digest(read_headers(scope)) != self._metrics_digest:
                raise ServiceError(Outcome.BAD_TOKEN)
        except ServiceError as stop:
            return refusal(stop)
        return Reply(Outcome.OK, 200, await metrics(), {"content-type": _TEXT})
