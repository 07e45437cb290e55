"""What all APIs share: the path, Host and Origin checks, CORS, and one report for each request."""

from collections.abc import Mapping
from typing import Protocol

from starlette.types import Receive, Scope, Send

from ..config.settings import Settings
from ..core.context import RequestContext
from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from ..observability.reporter import Reporter
from .cors import CorsPolicy
from .request import HttpRequest
from .response import Response


class Endpoint(Protocol):
    """One path of one API. It authenticates the request, applies the rate limit and calls the core.

    It must set `context.stats.tool`. Otherwise successful calls are left out of the log and the metrics.
    """

    async def handle(self, request: HttpRequest, context: RequestContext) -> Response: ...

    def error_response(self, error: ServiceError) -> Response:
        """The error in this API's own format."""


class Router:
    def __init__(self, endpoints: Mapping[str, Endpoint], settings: Settings, reporter: Reporter) -> None:
        """`endpoints` maps exact paths to endpoints. The one at MCP_PATH also formats the 404 for other paths."""
        self._endpoints = endpoints
        self._default_endpoint = endpoints[settings.path]
        self._allowed_hosts = settings.allowed_hosts
        self._cors = CorsPolicy(settings.allowed_origins)
        self._reporter = reporter

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HttpRequest(scope, receive)
        context = RequestContext(connection=request)
        endpoint = self._endpoints.get(request.path, self._default_endpoint)
        try:
            self._check_address(request)
            response = self._cors.answer_preflight(request) or await endpoint.handle(request, context)
        except Exception as error:
            response = endpoint.error_response(self._reporter.to_service_error(error, context))
        finally:
            request.stop_watching()
        response.headers["x-request-id"] = context.request_id
        self._cors.add_headers(request, response)
        if not response.is_reported:
            self._reporter.request_ended(context, response.outcome, response.status)
        await response.send(send)

    def _check_address(self, request: HttpRequest) -> None:
        if request.path not in self._endpoints:
            raise ServiceError(Outcome.NOT_FOUND)
        if not self._allowed_hosts.admit(request.headers.get("host", "")):
            raise ServiceError(Outcome.BAD_HOST)
        self._cors.check_origin(request)
