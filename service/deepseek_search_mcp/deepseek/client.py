"""A typed client for DeepSeek's API. Each method sends one request, with no retry and no redirect."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Self, TypeVar

import httpx

from .. import __version__
from ..auth.credentials import Credentials
from ..config.settings import Settings
from ..core.interfaces import Lease
from ..core.page_memory import PageMemory
from ..core.requests import FetchRequest, SearchRequest
from ..core.results import Hit, Page
from . import wire
from .endpoints import BALANCE, FETCH, SEARCH, Endpoint, checked_body
from .transport import Transport

T = TypeVar("T")

_LARGE_REPLY_BYTES = 200_000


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
        self._decoder = ThreadPoolExecutor(1)
        self._timeouts = httpx.Timeout(settings.read_timeout, connect=settings.connect_timeout).as_dict()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._decoder.shutdown()
        await self._transport.close()

    async def search(self, request: SearchRequest, lease: Lease, memory: PageMemory) -> list[Hit]:
        payload = {"query": request.query, "count": request.count, "need_content": request.need_content}
        return await self._decode(await self._send(SEARCH, payload, lease), wire.read_hits, memory)

    async def fetch(self, request: FetchRequest, lease: Lease, memory: PageMemory) -> Page:
        body = await self._send(FETCH, {"url": request.url}, lease)
        return await self._decode(body, partial(wire.read_page, escaped=self._settings.unescape), memory)

    async def balance(self) -> wire.Balance:
        """This request is free, so it needs no lease."""
        return await self._decode(await self._send(BALANCE, None, None), wire.read_balance, PageMemory())

    async def _send(self, endpoint: Endpoint, payload: object, lease: Lease | None) -> bytearray:
        deadline = asyncio.get_running_loop().time() + self._settings.total_timeout
        request = self._build_request(endpoint, payload)
        if lease:
            reply = await self._transport.send(request, min(deadline, lease.deadline), lease.mark_sent)
        else:
            reply = await self._transport.send(request, deadline)
        return checked_body(endpoint, reply)

    async def _decode(self, body: bytearray, read: Callable[[dict[str, Any]], T], memory: PageMemory) -> T:
        def decode() -> T:
            document = wire.parse_object(body)
            self._on_reply(document)
            return read(document)

        if len(body) < _LARGE_REPLY_BYTES:
            return decode()
        async with memory.turn_to_decode():
            return await asyncio.get_running_loop().run_in_executor(self._decoder, decode)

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
