"""Sends one HTTP request, never again, and reports how far it got.

A request counts as sent unless there is proof that it was not. So if a library's hooks fall silent, calls stay charged.
"""

import asyncio
import zlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import aiohttp
import httpx
from aiohttp.abc import AbstractStreamWriter

from .proxy import proxy_for

# A server is unlikely to close a connection this soon. That matters because a request that meets a closing connection
# is not sent again.
_IDLE_SECONDS = 15
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_CONNECT_MARGIN = 0.05  # Connecting must time out before the deadline does, because only its own error is proof.
_FAILED_CONNECTION = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    httpx.ConnectError,
    httpx.ConnectTimeout,
    httpx.ProxyError,
)


class Request(NamedTuple):
    method: str
    url: str
    headers: dict[str, str]
    body: bytes | None
    connect_seconds: float
    read_seconds: float


class Interruption(Enum):
    NOT_CONNECTED = auto()
    TIMED_OUT = auto()
    TOO_LARGE = auto()
    BROKEN = auto()  # The connection failed, or the reply was not valid HTTP.


@dataclass(slots=True)
class Reply:
    status: int | None = None
    body: bytearray = field(default_factory=bytearray)
    interruption: Interruption | None = None


class Transport:
    """Direct requests go through aiohttp. Those through a proxy use httpx, as it speaks SOCKS.

    Measured against httpx alone, aiohttp saves about 25% of a call's CPU. At 256 slots it serves over 230 calls a
    second, where httpx's own pool, whose cost grows with the square of its size, serves under 40.
    """

    def __init__(self, url: httpx.URL, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._client: aiohttp.ClientSession | httpx.AsyncHTTPTransport
        if proxy := proxy_for(url):
            limits = httpx.Limits(max_connections=None, keepalive_expiry=_IDLE_SECONDS)
            self._client = httpx.AsyncHTTPTransport(proxy=proxy, limits=limits)
        else:
            self._client = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0, keepalive_timeout=_IDLE_SECONDS, ssl=httpx.create_ssl_context()
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
            )

    async def send(self, request: Request, deadline: float, on_sent: Callable[[], None] = lambda: None) -> Reply:
        """`on_sent` is called when the request leaves. `deadline` is on the event loop's clock."""
        reply, trace, left = Reply(), _Trace(on_sent), deadline - asyncio.get_running_loop().time()
        if request.connect_seconds > left - _CONNECT_MARGIN:
            request = request._replace(connect_seconds=max(0.001, left - _CONNECT_MARGIN))
        try:
            async with asyncio.timeout_at(deadline):
                if isinstance(self._client, aiohttp.ClientSession):
                    await self._send_directly(self._client, request, trace, reply)
                else:
                    await self._send_through_proxy(self._client, request, trace, reply)
        except (httpx.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, zlib.error) as error:
            if reply.status is None and (trace.tunnel_has_failed or isinstance(error, _FAILED_CONNECTION)):
                reply.interruption = Interruption.NOT_CONNECTED
            elif isinstance(error, TimeoutError | httpx.TimeoutException):
                reply.interruption = Interruption.TIMED_OUT
            else:
                reply.interruption = Interruption.BROKEN
        return reply

    async def close(self) -> None:
        await (self._client.close() if isinstance(self._client, aiohttp.ClientSession) else self._client.aclose())

    async def _send_directly(
        self, session: aiohttp.ClientSession, request: Request, trace: "_Trace", reply: Reply
    ) -> None:
        async with session.request(
            request.method,
            request.url,
            headers=request.headers,
            data=request.body and _WatchedBody(request.body, trace.on_sent),
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(connect=request.connect_seconds, sock_read=request.read_seconds),
        ) as response:
            reply.status = response.status
            await self._read(response.content.iter_any(), response.headers.get("content-encoding"), reply)

    async def _send_through_proxy(
        self, client: httpx.AsyncHTTPTransport, request: Request, trace: "_Trace", reply: Reply
    ) -> None:
        timeout = httpx.Timeout(request.read_seconds, connect=request.connect_seconds).as_dict()
        extensions = {"trace": trace.on_event, "timeout": timeout}
        response = await client.handle_async_request(
            httpx.Request(
                request.method, request.url, headers=request.headers, content=request.body, extensions=extensions
            )
        )
        try:
            reply.status = response.status_code
            await self._read(response.aiter_raw(), response.headers.get("content-encoding"), reply)
        finally:
            await response.aclose()

    async def _read(self, chunks: AsyncIterator[bytes], encoding: str | None, reply: Reply) -> None:
        """The libraries would inflate each chunk whole, and a small chunk can inflate to gigabytes."""
        inflater = zlib.decompressobj(_GZIP_OR_ZLIB) if encoding and encoding.lower() != "identity" else None
        received = 0
        async for chunk in chunks:
            received += len(chunk)
            reply.body += inflater.decompress(chunk, self._max_bytes + 1 - len(reply.body)) if inflater else chunk
            if max(received, len(reply.body)) > self._max_bytes:
                reply.interruption = Interruption.TOO_LARGE
                return


class _WatchedBody(aiohttp.BytesPayload):
    """Tells when a direct request leaves. That is cheaper than aiohttp's tracing."""

    def __init__(self, body: bytes, on_sent: Callable[[], None]) -> None:
        super().__init__(body)
        self._on_sent = on_sent

    async def write_with_length(self, writer: AbstractStreamWriter, content_length: int | None) -> None:
        self._on_sent()
        await super().write_with_length(writer, content_length)


@dataclass(slots=True)
class _Trace:
    """Follows a request through a proxy."""

    on_sent: Callable[[], None]
    is_opening_tunnel: bool = False
    tunnel_has_failed: bool = False

    async def on_event(self, event: str, info: dict[str, object]) -> None:
        if event.endswith("send_request_headers.started"):
            self.is_opening_tunnel = getattr(info["request"], "method", None) == b"CONNECT"
            if not self.is_opening_tunnel:
                self.on_sent()
        elif event.endswith(".failed"):
            self.tunnel_has_failed |= self.is_opening_tunnel or event.startswith(("socks.", "connection."))
