"""What both Tavily routes share: the token, the body, the rate limit, and the form of replies."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from ...auth.credentials import Credentials
from ...auth.profiles import Tool
from ...config.settings import Settings
from ...core.context import RequestContext
from ...core.errors import ServiceError
from ...core.outcomes import Billing
from ...limits.rate_limiter import RateLimiter
from ..authentication import authenticate, bearer_token
from ..body import read_json_body
from ..request import HttpRequest
from ..response import Response
from .errors import error_response

Handler = Callable[[Mapping[str, Any], RequestContext], Awaitable[Response]]


class TavilyEndpoint:
    def __init__(
        self, tool: Tool, handler: Handler, rate_limiter: RateLimiter, credentials: Credentials, settings: Settings
    ) -> None:
        self._tool = tool
        self._handler = handler
        self._rate_limiter = rate_limiter
        self._credentials = credentials
        self._settings = settings

    async def handle(self, request: HttpRequest, context: RequestContext) -> Response:
        body = await self._authenticate_and_read(request, context)
        context.stats.tool = self._tool
        await self._rate_limiter.count_or_refuse(context)
        return await self._handler(body, context)

    def error_response(self, error: ServiceError) -> Response:
        return error_response(error)

    async def _authenticate_and_read(self, request: HttpRequest, context: RequestContext) -> Mapping[str, Any]:
        token = bearer_token(request)
        if token or request.method != "POST":
            authenticate(token, self._credentials, context)
        document = await read_json_body(request, self._settings.max_body_bytes)
        body = document if isinstance(document, dict) else {}
        if not context.token:  # Hermes sends its token in the body.
            api_key = body.get("api_key", token)
            is_usable = api_key is None or (isinstance(api_key, str) and api_key.isascii())
            authenticate(api_key if is_usable else "", self._credentials, context)
        return body


def usage_field(is_wanted: bool | None, calls: Iterable[RequestContext]) -> dict[str, object]:
    """A credit is one paid call."""
    credits = sum(call.stats.billing in (Billing.BILLED, Billing.UNKNOWN) for call in calls)
    return {"usage": {"credits": credits}} if is_wanted else {}


def common_fields(context: RequestContext, notes: list[str]) -> dict[str, object]:
    """`notice` is not one of Tavily's fields, so it is only there when it has something to say."""
    seconds = round(asyncio.get_running_loop().time() - context.started, 2)
    return {"response_time": seconds, "request_id": context.request_id} | ({"notice": " ".join(notes)} if notes else {})
