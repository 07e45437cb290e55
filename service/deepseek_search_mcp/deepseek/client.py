"""One request to DeepSeek for each call: no retry and no redirect."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import aiohttp
import httpx

from .. import __version__
from ..config.settings import Settings
from ..core.outcomes import Outcome, ServiceError
from . import wire
from .transport import Transport


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    timed_out: Outcome
    too_large: Outcome
    about_the_page: dict[int, Outcome]


SEARCH = Endpoint("POST", "/v1/tools/search", Outcome.UPSTREAM_TIMEOUT, Outcome.UPSTREAM_TOO_LARGE, {})
FETCH = Endpoint(
    "POST",
    "/v1/tools/fetch",
    Outcome.PAGE_TIMEOUT,
    Outcome.PAGE_TOO_LARGE,
    {403: Outcome.PAGE_DENIED, 404: Outcome.PAGE_UNREADABLE, 500: Outcome.PAGE_FAILED, 504: Outcome.PAGE_SLOW},
)
BALANCE = Endpoint("GET", "/user/balance", Outcome.UPSTREAM_TIMEOUT, Outcome.UPSTREAM_MALFORMED, {})
ENDPOINTS = {"search": SEARCH, "fetch": FETCH, "balance": BALANCE}

_ABOUT_THE_ACCOUNT = {
    400: Outcome.UPSTREAM_REJECTED,
    401: Outcome.KEY_REFUSED,
    402: Outcome.NO_BALANCE,
    413: Outcome.UPSTREAM_REJECTED,
    422: Outcome.UPSTREAM_REJECTED,
    429: Outcome.UPSTREAM_THROTTLED,
}


class DeepSeek:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._urls = {name: httpx.URL(settings.base_url + endpoint.path) for name, endpoint in ENDPOINTS.items()}
        self._transport = Transport(httpx.URL(settings.base_url))
        self._timeouts = httpx.Timeout(settings.read_timeout, connect=settings.connect_timeout).as_dict()

    async def close(self) -> None:
        await self._transport.close()

    async def ask(
        self,
        name: str,
        payload: dict[str, object] | None,
        api_key: str,
        on_sent: Callable[[], None] = lambda: None,
        seconds_left: float = float("inf"),
    ) -> dict[str, Any]:
        """The JSON object of a 200, or ServiceError."""
        endpoint = ENDPOINTS[name]
        sent, status = False, 0

        def mark_sent() -> None:
            nonlocal sent
            sent = True
            on_sent()

        try:
            async with asyncio.timeout(min(seconds_left, self._settings.total_timeout)):
                response = await self._transport.send(self._request(name, payload, api_key), mark_sent)
                try:
                    status = response.status_code
                    body = await self._read(response)
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.TimeoutException):
            failure = endpoint.timed_out
        except (httpx.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
            failure = Outcome.UPSTREAM_MALFORMED
        else:
            if status == 200 and body is not None:
                return wire.parse_object(body)
            # A 404 about the page has a body. One without is about the API's address.
            failure = Outcome.UPSTREAM_FAILED if body == bytearray() and status == 404 else endpoint.too_large
        if not sent:
            raise ServiceError(Outcome.UPSTREAM_UNREACHABLE)
        if status in (0, 200) or failure is Outcome.UPSTREAM_FAILED:
            raise ServiceError(failure)
        raise ServiceError(
            endpoint.about_the_page.get(status) or _ABOUT_THE_ACCOUNT.get(status, Outcome.UPSTREAM_FAILED)
        )

    def _request(self, name: str, payload: dict[str, object] | None, api_key: str) -> httpx.Request:
        headers = {
            "authorization": f"Bearer {api_key}",
            "content-type": "application/json",
            "accept-encoding": "gzip",
            "user-agent": f"deepseek-search-mcp/{__version__}",
        }
        content = None if payload is None else json.dumps(payload, ensure_ascii=False).encode()
        extensions = {"timeout": self._timeouts}
        return httpx.Request(
            ENDPOINTS[name].method, self._urls[name], headers=headers, content=content, extensions=extensions
        )

    async def _read(self, response: httpx.Response) -> bytearray | None:
        """None once the decompressed body passes the cap."""
        body = bytearray()
        async for chunk in response.aiter_bytes():
            if len(body) + len(chunk) > self._settings.max_response_bytes:
                return None
            body += chunk
        return body
