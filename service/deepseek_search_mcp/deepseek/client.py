"""A typed client for DeepSeek's API. Each method sends one request, with no retry and no redirect."""

import asyncio
import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, Self, TypeVar

import httpx

from .. import __version__
from ..auth.credentials import Credentials
from ..config.settings import Settings
from ..core.interfaces import Lease
from ..core.page_memory import MAX_EXPANSION, Hold
from ..core.requests import FetchRequest, SearchRequest
from ..core.results import Hit, Page
from ..core.text_worker import TextWorker
from . import wire
from .endpoints import BALANCE, FETCH, SEARCH, Endpoint, checked_body
from .transport import Request, Transport

T = TypeVar("T")

_LARGE_REPLY_BYTES = 200_000
_BYTES_FOR_A_RANKED_CHAR = 6  # Decoding this many bytes takes about as long as ranking one character.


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
        self._transport = Transport(httpx.URL(settings.base_url), settings.max_response_bytes)
        self._decoder = TextWorker()  # Its own, so that a call does not hold its slot while pages are ranked.

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._decoder.__exit__()
        await self._transport.close()

    async def search(self, request: SearchRequest, memory: Hold, lease: Lease) -> list[Hit]:
        payload = {"query": request.query, "count": request.count, "need_content": request.need_content}
        hits = await self._decode(await self._send(SEARCH, payload, lease), wire.read_hits, memory)
        memory.add(sum(sys.getsizeof(hit.content) for hit in hits))
        return hits

    async def fetch(self, request: FetchRequest, memory: Hold, lease: Lease) -> Page:
        body = await self._send(FETCH, {"url": request.url}, lease)
        page = await self._decode(body, partial(wire.read_page, escaped=self._settings.unescape), memory)
        memory.add(sys.getsizeof(page.text))
        return page

    async def balance(self) -> wire.Balance:
        """This request is free, so it needs no lease."""
        return wire.read_balance(wire.parse_object(await self._send(BALANCE, None, None)))

    async def _send(self, endpoint: Endpoint, payload: object, lease: Lease | None) -> bytearray:
        deadline = asyncio.get_running_loop().time() + self._settings.total_timeout
        deadline, on_sent = (min(deadline, lease.deadline), lease.mark_sent) if lease else (deadline, lambda: None)
        return checked_body(
            endpoint, await self._transport.send(self._build_request(endpoint, payload), deadline, on_sent)
        )

    async def _decode(self, body: bytearray, read: Callable[[dict[str, Any]], T], memory: Hold) -> T:
        def decode() -> T:
            document = wire.parse_object(body)
            self._on_reply(document)
            return read(document)

        if len(body) < _LARGE_REPLY_BYTES:
            return decode()
        # A large reply is several times larger once it is decoded, so it stays as it is until there is room.
        await memory.reserve(MAX_EXPANSION * len(body))
        try:
            return await self._decoder.run(decode, len(body) // _BYTES_FOR_A_RANKED_CHAR, memory.context)
        finally:
            memory.add(-MAX_EXPANSION * len(body))

    def _build_request(self, endpoint: Endpoint, payload: object) -> Request:
        headers = {
            "authorization": f"Bearer {self._credentials.api_key}",
            "content-type": "application/json",
            "accept-encoding": "gzip",
            "user-agent": f"deepseek-search-mcp/{__version__}",
        }
        content = None if payload is None else json.dumps(payload, ensure_ascii=False).encode()
        url, seconds = self._settings.base_url + endpoint.path, self._settings.read_timeout
        return Request(endpoint.method, url, headers, content, self._settings.connect_timeout, seconds)
