"""The MCP SDK's low-level server and its Streamable HTTP transport, stateless and with JSON responses.

The SDK negotiates `initialize`, answers `ping`, and writes every result. A tool has already run when the SDK gets its
message, so a call that waits holds nothing of the SDK's. That also means that a few transports can serve all requests
in turn. The SDK's own manager builds a transport and a session for each request, which is a fifth of a call's CPU.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http import StreamableHTTPServerTransport
from starlette.requests import Request
from starlette.types import Message as AsgiMessage

from ... import __version__
from ...background import in_background
from .message import Message

_TRANSPORTS = 8
# The SDK sees only these headers. No token or session id reaches it, and the caller's Accept does not matter.
_HEADERS = [(b"accept", b"application/json"), (b"content-type", b"application/json")]


class SdkServer:
    def __init__(self) -> None:
        self._server: Server[object, Request] = Server("deepseek-search-mcp", version=__version__)
        # The SDK's decorators are not used, because they check arguments in a way that quotes them.
        self._server.request_handlers[types.ListToolsRequest] = self._prepared_result
        self._server.request_handlers[types.CallToolRequest] = self._prepared_result
        self._idle: asyncio.Queue[StreamableHTTPServerTransport] = asyncio.Queue()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as sessions:
            for _ in range(_TRANSPORTS):
                await sessions.enter_async_context(in_background("sdk", self._serve_forever))
            yield

    async def answer(self, message: Message, params: dict[str, Any], result: types.ServerResult | None = None) -> bytes:
        """The body of the reply. `params` must be valid. `result` is needed for tools/list and tools/call."""
        body = json.dumps({"jsonrpc": "2.0", "id": message.id, "method": message.method, "params": params}).encode()
        scope = {"type": "http", "method": "POST", "headers": _HEADERS, "result": result}
        sent: list[AsgiMessage] = []

        async def receive() -> AsgiMessage:
            return {"type": "http.request", "body": body}

        async def send(event: AsgiMessage) -> None:
            sent.append(event)

        while (transport := await self._idle.get()).is_terminated:  # Its session has failed while it was idle.
            pass
        try:
            await transport.handle_request(scope, receive, send)
            start, content = sent
            if start["status"] != 200:
                raise RuntimeError("the SDK refused a message that had passed every check")
        except BaseException:
            await transport.terminate()  # If it were used again, it could give this reply to another request.
            raise
        self._idle.put_nowait(transport)
        return bytes(content["body"])

    async def _serve_forever(self) -> None:
        """Replaces its transport whenever that has ended."""
        options = self._server.create_initialization_options()
        while True:
            transport = StreamableHTTPServerTransport(None, is_json_response_enabled=True)
            try:
                async with transport.connect() as (reader, writer):
                    self._idle.put_nowait(transport)
                    await self._server.run(reader, writer, options, stateless=True)
            finally:
                await transport.terminate()

    async def _prepared_result(self, _: object) -> types.ServerResult:
        request = self._server.request_context.request
        assert request is not None
        result: types.ServerResult = request.scope["result"]
        return result
