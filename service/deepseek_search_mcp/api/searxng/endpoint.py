"""SearXNG's routes: the token, the method, the parameters and the rate limit."""

import base64
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl

from ... import __version__
from ...auth.credentials import Credentials
from ...config.settings import Settings
from ...core.context import RequestContext
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...limits.rate_limiter import RateLimiter
from ..authentication import authenticate, bearer_token
from ..body import read_body
from ..request import HttpRequest
from ..response import Response, to_json
from .errors import error_response
from .search import CATEGORY, ENGINE, document

_CONFIG = {
    "instance_name": "deepseek-search-mcp",
    "version": __version__,
    "categories": [CATEGORY],
    "engines": [{"name": ENGINE, "shortcut": "ds", "categories": [CATEGORY], "enabled": True, "paging": False}],
    "plugins": [],
    "safe_search": 0,
    "brand": {"GIT_URL": "https://github.com/searxng/searxng"},  # Onyx accepts an address only if this names the API.
}


@dataclass
class SearxngEndpoint:
    search: Callable[[Mapping[str, str], RequestContext], Awaitable[Response]] | None  # None is for /config.
    rate_limiter: RateLimiter
    credentials: Credentials
    settings: Settings

    async def handle(self, request: HttpRequest, context: RequestContext) -> Response:
        authenticate(_token(request), self.credentials, context)
        if request.method not in ("GET", "HEAD", "POST"):
            raise ServiceError(Outcome.BAD_METHOD)
        # A GET's empty body is read too. Otherwise a waiting call would take it for a disconnect.
        body = await read_body(request, self.settings.max_body_bytes)
        if request.method == "HEAD" or not self.search:
            await self.rate_limiter.count(context, is_handshake=True)
            return Response(Outcome.OK, 200, b"{}" if self.search else to_json(_CONFIG))
        form = body if request.method == "POST" else b""
        if form and request.media_type != "application/x-www-form-urlencoded":
            raise ServiceError(Outcome.BAD_CONTENT_TYPE)
        parameters = dict(parse_qsl((request.query_string + b"&" + form).decode(errors="replace")))
        page = parameters.get("pageno", "").strip()
        if page.isdecimal() and page.lstrip("0") not in ("", "1") and parameters.get("q", "").strip():
            await self.rate_limiter.count(context, is_handshake=True)  # DeepSeek has no paging, so it is no tool call.
            return Response(Outcome.OK, 200, document(parameters["q"], [], []))
        context.stats.tool = "search"
        await self.rate_limiter.count_or_refuse(context)
        return await self.search(parameters, context)

    def error_response(self, error: ServiceError) -> Response:
        return error_response(error)


def _token(request: HttpRequest) -> str | None:
    """It is never read from the path or the query string, which proxies log."""
    scheme, _, login = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        bearer = bearer_token(request)
        return bearer or request.headers.get("x-api-key", bearer)
    try:
        return base64.b64decode(login).decode("latin-1").partition(":")[2]
    except ValueError:
        return ""
