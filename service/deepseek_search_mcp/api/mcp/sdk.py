"""The SDK's low-level server and its stateless transport, bound to the tools."""

from mcp import McpError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request

from ... import __version__
from ...core.context import RequestContext
from ...core.outcomes import Outcome, ServiceError
from ...core.service import Tools
from ...observability.log import Log


def mcp_transport(tools: Tools, catalog: list[types.Tool], log: Log) -> StreamableHTTPSessionManager:
    server: Server[object, Request] = Server("deepseek-search-mcp", version=__version__)
    listing = types.ServerResult(types.ListToolsResult(tools=catalog))
    runners = {"search": tools.search, "fetch": tools.fetch}

    async def list_tools(_: types.ListToolsRequest) -> types.ServerResult:
        return listing

    async def call_tool(request: types.CallToolRequest) -> types.ServerResult:
        context: RequestContext = server.request_context.request.scope["context"]  # type: ignore[union-attr]
        if not (run := runners.get(request.params.name)):
            context.outcome = Outcome.UNKNOWN_TOOL
            raise McpError(types.ErrorData(code=context.outcome.code, message=context.outcome.text))
        try:
            context.outcome, text = await run(request.params.arguments or {}, context)
        except ServiceError as stop:
            context.outcome, text = stop.outcome, stop.text
        except Exception as error:  # the SDK would send its message to the client
            log.exception(error, request_id=context.request_id)
            context.outcome, text = Outcome.INTERNAL_ERROR, Outcome.INTERNAL_ERROR.text
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
        return types.ServerResult(types.CallToolResult(content=content, isError=context.outcome.is_error))

    # Not through the SDK's decorators, which check arguments in a way that quotes them.
    server.request_handlers[types.ListToolsRequest] = list_tools
    server.request_handlers[types.CallToolRequest] = call_tool
    return StreamableHTTPSessionManager(server, json_response=True, stateless=True)
