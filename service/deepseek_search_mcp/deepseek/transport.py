"""Sends one HTTP request, never again, and reports how far it got.

A request counts as sent unless there is proof that it was not. So if a library's hooks fall silent, calls stay charged.
"""

import asyncio
import zlib
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum, auto

import aiohttp
import httpcore
import httpx
from httpx_aiohttp import AiohttpTransport

from .proxy import proxy_for

# A server is unlikely to close a connection this soon. That matters because a request that meets a closing connection
# is not sent again.
_IDLE_SECONDS = 15
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_CONNECT_MARGIN = 0.05  # Connecting must time out before the deadline does, because only its own error is proof.
_FAILED_CONNECTION = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    httpcore.ConnectError,
    httpcore.ConnectTimeout,
    httpcore.ProxyError,
)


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
    """Direct requests go through httpx over aiohttp. httpx's own transport is used for proxies, as it speaks SOCKS.

    Measured against httpx alone, aiohttp saves about 25% of a call's CPU. At 256 slots it serves over 230 calls a
    second, where httpx's own pool, whose cost grows with the square of its size, serves under 40.
    """

    def __init__(self, url: httpx.URL, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        # httpx-aiohttp passes nothing from a request to aiohttp's hooks, so the hook finds its callback here.
        self._on_sent: ContextVar[Callable[[], None]] = ContextVar("on_sent")
        self._inner: httpx.AsyncBaseTransport
        if proxy := proxy_for(url):
            limits = httpx.Limits(max_connections=None, keepalive_expiry=_IDLE_SECONDS)
            self._inner = httpx.AsyncHTTPTransport(proxy=proxy, limits=limits)
        else:
            self._inner = AiohttpTransport(client=self._aiohttp_session)

    async def send(self, request: httpx.Request, deadline: float, on_sent: Callable[[], None] = lambda: None) -> Reply:
        """`on_sent` is called when the request leaves. `deadline` is on the event loop's clock."""
        reply, trace = Reply(), _Trace(on_sent)
        self._on_sent.set(on_sent)
        timeouts, left = request.extensions.get("timeout", {}), deadline - asyncio.get_running_loop().time()
        connect = max(0.001, min(timeouts.get("connect", left), left - _CONNECT_MARGIN))
        request.extensions |= {"trace": trace.on_event, "timeout": timeouts | {"connect": connect}}
        try:
            async with asyncio.timeout_at(deadline):
                response = await self._inner.handle_async_request(request)
                try:
                    await self._read(response, reply)
                finally:
                    await response.aclose()
        except (httpx.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, zlib.error) as error:
            if reply.status is None and (trace.tunnel_has_failed or isinstance(error.__cause__, _FAILED_CONNECTION)):
                reply.interruption = Interruption.NOT_CONNECTED
            elif isinstance(error, TimeoutError | httpx.TimeoutException):
                reply.interruption = Interruption.TIMED_OUT
            else:
                reply.interruption = Interruption.BROKEN
        return reply

    async def close(self) -> None:
        await self._inner.aclose()

    async def _read(self, response: httpx.Response, reply: Reply) -> None:
        """httpx would inflate each chunk whole, and a small chunk can inflate to gigabytes."""
        reply.status = response.status_code
        is_compressed = response.headers.get("content-encoding", "identity").lower() != "identity"
        inflater = zlib.decompressobj(_GZIP_OR_ZLIB) if is_compressed else None
        received = 0
        async for chunk in response.aiter_raw():
            received += len(chunk)
            reply.body += inflater.decompress(chunk, self._max_bytes + 1 - len(reply.body)) if inflater else chunk
            if max(received, len(reply.body)) > self._max_bytes:
                reply.interruption = Interruption.TOO_LARGE
                return

    def _aiohttp_session(self) -> aiohttp.ClientSession:
        trace = aiohttp.TraceConfig()
        trace.on_request_headers_sent.append(self._on_aiohttp_headers_sent)
        trace.on_request_end.append(_drop_reason_phrase)
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS, ssl=httpx.create_ssl_context())
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar(), trace_configs=[trace])

    async def _on_aiohttp_headers_sent(self, *_: object) -> None:
        self._on_sent.get()()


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


async def _drop_reason_phrase(_session: object, _context: object, event: aiohttp.TraceRequestEndParams) -> None:
    """httpx-aiohttp fails on a reason phrase that is not UTF-8, and nothing here reads one."""
    event.response.reason = None
