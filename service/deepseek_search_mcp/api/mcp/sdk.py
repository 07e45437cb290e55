"""The MCP SDK's low-level server and its stateless Streamable HTTP transport.

The SDK negotiates `initialize`, answers `ping`, and writes every result. A tool has already run when the SDK gets
its message. A call that waited inside the SDK would hold a whole session in memory, about 50 KB.
"""

import json
from contextlib import AbstractAsyncContextManager
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Message as AsgiMessage

from ... import __version__
from .message import Message

# The SDK sees only these headers. No token or session id reaches it, and the caller's Accept does not matter.
_HEADERS = [(b"accept", b"application/json"), (b"content-type", b"application/json")]


class SdkServer:
    def __init__(self) -> None:
        self._server: Server[object, Request] = Server("deepseek-search-mcp", version=__version__)
        # The SDK's decorators are not used, because they check arguments in a way that quotes them.
        self._server.request_handlers[types.ListToolsRequest] = self._prepared_result
        self._server.request_handlers[types.CallToolRequest] = self._prepared_result
        self._transport = StreamableHTTPSessionManager(self._server, json_response=True, stateless=True)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._transport.run()

    async def answer(self, message: Message, params: dict[str, Any], result: types.ServerResult | None = None) -> bytes:
        """The body of the reply. `params` must be valid. `result` is needed for tools/list and tools/call."""
        body = json.dumps({"jsonrpc": "2.0", "id": message.id, "method": message.method, "params": params}).encode()
        sent: list[AsgiMessage] = []

        async def receive() -> AsgiMessage:
            return {"type": "http.request", "body": body}

        async def send(event: AsgiMessage) -> None:
            sent.append(event)

        # This must never be cancelled: the SDK would leak its tasks.
        scope = {"type": "http", "method": "POST", "headers": _HEADERS, "result": result}
        await self._transport.handle_request(scope, receive, send)
        start, content = sent
        if start["status"] != 200:
            raise RuntimeError("the SDK refused a message that had passed every check")
        return bytes(content["body"])

    async def _prepared_result(self, _: object) -> types.ServerResult:
        request = self._server.request_context.request
        assert request is not None
        result: types.ServerResult = request.scope["result"]
        return result
