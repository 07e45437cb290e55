"""The MCP endpoint: the checks on a message, in their order, and the methods that are served."""

from typing import Any

from mcp import types
from mcp.shared.version import SUPPORTED_PROTOCOL_VERSIONS
from pydantic import BaseModel
from pydantic_core import PydanticSerializationError

from ...auth.credentials import Credentials
from ...auth.profiles import TOOLS
from ...config.settings import Settings
from ...core.context import RequestContext
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...limits.rate_limiter import RateLimiter
from ...observability.reporter import Reporter
from ..authentication import authenticate, bearer_token
from ..body import read_json_body
from ..request import HttpRequest
from ..response import Response
from .catalog import catalog
from .errors import error_response
from .message import Message, parse_message, result_response, tool_arguments
from .sdk import SdkServer
from .tools import Tools

_PARAMS: dict[str, type[BaseModel]] = {
    "initialize": types.InitializeRequestParams,
    "ping": types.RequestParams,
    "tools/list": types.PaginatedRequestParams,
    "tools/call": types.CallToolRequestParams,
}
# Only tools are advertised, but some clients ask for these lists anyway, and fail on an error.
_EMPTY_LISTS = {
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
    "prompts/list": "prompts",
}


class McpEndpoint:
    def __init__(
        self,
        tools: Tools,
        sdk: SdkServer,
        rate_limiter: RateLimiter,
        credentials: Credentials,
        settings: Settings,
        reporter: Reporter,
    ) -> None:
        self._tools = tools
        self._sdk = sdk
        self._rate_limiter = rate_limiter
        self._credentials = credentials
        self._settings = settings
        self._reporter = reporter

    async def handle(self, request: HttpRequest, context: RequestContext) -> Response:
        authenticate(bearer_token(request), self._credentials, context)
        message = parse_message(await read_json_body(request, self._settings.max_body_bytes))
        try:
            await self._check(message, request, context)
            return await self._answer(message, context)
        except Exception as error:  # From here on, an error reply carries the message's id.
            return error_response(self._reporter.to_service_error(error, context), message)

    def error_response(self, error: ServiceError) -> Response:
        return error_response(error)

    async def _check(self, message: Message, request: HttpRequest, context: RequestContext) -> None:
        if message.is_tool_call and message.params.get("name") in TOOLS:
            context.stats.tool = message.params["name"]
        was_counted = await self._rate_limiter.count(context, is_handshake=not message.is_tool_call)
        version = request.headers.get("mcp-protocol-version")
        # `initialize` negotiates its version in its body.
        if version is not None and version not in SUPPORTED_PROTOCOL_VERSIONS and message.method != "initialize":
            raise ServiceError(Outcome.BAD_VERSION)
        if message.id is not None and message.method not in _PARAMS and message.method not in _EMPTY_LISTS:
            raise ServiceError(Outcome.UNKNOWN_METHOD)
        # Other methods cost nothing, so they are served while Redis is down.
        if message.is_tool_call and not was_counted:
            raise ServiceError(Outcome.REDIS_DOWN)

    async def _answer(self, message: Message, context: RequestContext) -> Response:
        if message.id is None:  # A stateless server has nothing to do for a notification.
            return Response(Outcome.OK, 202)
        if name := _EMPTY_LISTS.get(message.method):
            return result_response(message, {name: []})
        params = _valid_params(message)
        outcome, result = Outcome.OK, None
        if message.method == "tools/list":
            result = types.ServerResult(types.ListToolsResult(tools=catalog(self._settings, context.profile)))
        elif message.method == "tools/call":
            outcome, text = await self._tools.call(params["name"], tool_arguments(message), context)
            # `model_construct` skips trying each kind of result in turn.
            block = types.TextContent(type="text", text=text)
            result = types.ServerResult.model_construct(types.CallToolResult(content=[block]))
        return Response(outcome, 200, await self._sdk.answer(message, params, result))


def _valid_params(message: Message) -> dict[str, Any]:
    """The params as the SDK's types read them, without a tool's arguments, which the SDK must not see."""
    try:
        params = _PARAMS[message.method].model_validate(message.params | {"arguments": None})
        return params.model_dump(mode="json", by_alias=True, exclude_none=True)
    except (ValueError, PydanticSerializationError):
        raise ServiceError(Outcome.BAD_PARAMS) from None
