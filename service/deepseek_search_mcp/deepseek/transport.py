"""The httpx transport to DeepSeek. It never retries, and it tells when a request leaves."""

from collections.abc import Callable
from contextvars import ContextVar
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from ..config.addresses import is_loopback
from ..config.secret import ConfigError

# Shorter than any server is likely to keep it: a request on a connection that has just closed is not sent again.
IDLE_SECONDS = 15


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """What the standard variables say. Loopback is always direct."""
    proxies = getproxies_environment()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or is_loopback(url.host) or proxy_bypass_environment(url.host, proxies):
        return None
    try:
        return httpx.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx.InvalidURL):
        name = f"{url.scheme if url.scheme in proxies else 'all'}_proxy".upper()
        raise ConfigError(f"{name}: use an http://, https:// or socks5:// URL.") from None


class Transport:
    """aiohttp carries direct calls, since httpx's own pool costs more and grows quadratically with the slots.

    httpx's own carries those through a proxy, since it also speaks SOCKS.
    """

    def __init__(self, url: httpx.URL) -> None:
        self._on_sent: ContextVar[Callable[[], None]] = ContextVar("on_sent")
        self._inner: httpx.AsyncBaseTransport
        if proxy := proxy_for(url):
            limits = httpx.Limits(max_connections=None, keepalive_expiry=IDLE_SECONDS)
            self._inner = httpx.AsyncHTTPTransport(proxy=proxy, limits=limits)
        else:
            self._inner = AiohttpTransport(client=self._session)

    async def send(self, request: httpx.Request, on_sent: Callable[[], None]) -> httpx.Response:
        self._on_sent.set(on_sent)
        request.extensions["trace"] = self._httpx_event
        return await self._inner.handle_async_request(request)

    async def close(self) -> None:
        await self._inner.aclose()

    def _session(self) -> aiohttp.ClientSession:
        trace = aiohttp.TraceConfig()
        trace.on_request_headers_sent.append(self._aiohttp_sent)
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=IDLE_SECONDS, ssl=httpx.create_ssl_context())
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar(), trace_configs=[trace])

    async def _aiohttp_sent(self, *_: object) -> None:
        self._on_sent.get()()

    async def _httpx_event(self, event: str, info: dict[str, object]) -> None:
        if event.endswith("send_request_headers.started") and getattr(info["request"], "method", None) != b"CONNECT":
            self._on_sent.get()()
