"""A typed client for DeepSeek's API. Each method sends one request, with no retry and no redirect."""

import asyncio
import json
from collections.abc import Callable
from typing import Any, Self

import httpx

from .. import __version__
from ..auth.credentials import Credentials
from ..config.settings import Settings
from ..core.interfaces import Lease
from ..core.requests import FetchRequest, SearchRequest
from ..core.results import Hit, Page
from . import wire
from .endpoints import BALANCE, FETCH, SEARCH, Endpoint, checked_body
from .transport import Transport

_LARGE_PAGE_CHARS = 120_000  # A page above this size is decoded in a thread.


class DeepSeekClient:
    """Every failure is a ServiceError, whose outcome also says whether DeepSeek bills it."""

    def __init__(
        self,
        settings: Settings,
        credentials: Credentials,
        on_reply: Callable[[dict[str, Any]], None] = lambda document: None,
    ) -> None:
        """`on_reply` gets each successful reply as DeepSeek sent it, so that `doctor --live` can check its form."""
        self._settings = settings
        self._credentials = credentials
        self._on_reply = on_reply
        self._urls = {each.path: httpx.URL(settings.base_url + each.path) for each in (SEARCH, FETCH, BALANCE)}
        self._transport = Transport(httpx.URL(settings.base_url), settings.max_response_bytes)
        self._timeouts = httpx.Timeout(settings.read_timeout, connect=settings.connect_timeout).as_dict()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()

    async def search(self, request: SearchRequest, lease: Lease) -> list[Hit]:
        payload = {"query": request.query, "count": request.count, "need_content": request.need_content}
        return wire.read_hits(await self._send(SEARCH, payload, lease))

    async def fetch(self, request: FetchRequest, lease: Lease) -> Page:
        document = await self._send(FETCH, {"url": request.url}, lease)
        content = document.get("content")
        if isinstance(content, str) and len(content) > _LARGE_PAGE_CHARS:
            return await asyncio.to_thread(wire.read_page, document, self._settings.unescape)
        return wire.read_page(document, self._settings.unescape)

    async def balance(self) -> wire.Balance:
        """This request is free, so it needs no lease."""
        return wire.read_balance(await self._send(BALANCE, None, None))

    async def _send(self, endpoint: Endpoint, payload: object, lease: Lease | None) -> dict[str, Any]:
        deadline = asyncio.get_running_loop().time() + self._settings.total_timeout
        request = self._build_request(endpoint, payload)
        if lease:
            reply = await self._transport.send(request, min(deadline, lease.deadline), lease.mark_sent)
        else:
            reply = await self._transport.send(request, deadline)
        document = wire.parse_object(checked_body(endpoint, reply))
        self._on_reply(document)
        return document

    def _build_request(self, endpoint: Endpoint, payload: object) -> httpx.Request:
        headers = {
            "authorization": f"Bearer {self._credentials.api_key}",
            "content-type": "application/json",
            "accept-encoding": "gzip",
            "user-agent": f"deepseek-search-mcp/{__version__}",
        }
        content = None if payload is None else json.dumps(payload, ensure_ascii=False).encode()
        url, extensions = self._urls[endpoint.path], {"timeout": self._timeouts}
        return httpx.Request(endpoint.method, url, headers=headers, content=content, extensions=extensions)
