"""The fake's endpoints.

Words in a query or URL script the reply, as does `script` in POST /_fake/set for all requests:

    mock-delay=S   answer after S seconds        mock-hold      answer after POST /_fake/release
    mock-status=N  that error                    mock-echo      ... with the query or URL in its message
    mock-empty     no hits, or no content        mock-weak      low relevance
    mock-twins     one page under two fragments  mock-chars=N   a page of N characters
    mock-pad=N     N more bytes                  mock-plain     no gzip
    mock-cut       close in mid-body             mock-drop      close before any reply
    mock-drip      a byte every 0.1 s            mock-raw=NAME  a body given in `raw`, with mock-status or 200
    mock-clean     a page that is not escaped    mock-emoji     an English page with one emoji

GET /_fake/seen lists the requests. With `demo` set, replies come from demo.py instead of fixtures.py.
"""

import asyncio
import gzip
import json
import re
import time
import uuid
from collections import Counter, deque
from functools import lru_cache
from typing import Any

from aiohttp import web

from . import API_KEY, demo, fixtures
from .rules import Refused, check_key, parse_request

_WORD = re.compile(r"mock-([a-z]+)(?:=([\w.]+))?")


class Fake:
    def __init__(self) -> None:
        self._held: deque[asyncio.Event] = deque()
        self._in_flight = 0
        self._reset()

    def application(self) -> web.Application:
        app = web.Application(client_max_size=2**25)
        app.router.add_route("*", "/v1/tools/{tool:search|fetch}", self._tool)
        app.router.add_get("/user/balance", self._balance)
        app.router.add_route("*", "/_fake/{action}", self._control)
        app.router.add_route("*", "/{rest:.*}", self._nothing)
        return app

    def _reset(self) -> None:
        self._options: dict[str, Any] = {"keys": [API_KEY], "balance": "42.50", "script": "", "raw": {}}
        self._seen: deque[dict[str, Any]] = deque(maxlen=5000)
        self._totals: Counter[str] = Counter()

    async def _nothing(self, _: web.Request) -> web.Response:
        return web.Response(status=404)

    async def _control(self, request: web.Request) -> web.Response:
        action = request.match_info["action"]
        if action == "set":
            self._options |= await request.json()
        if action in ("release", "reset"):
            for _ in range(min(len(self._held), int(request.query.get("count", len(self._held))))):
                self._held.popleft().set()
        if action == "reset":
            self._reset()
        totals = {name: self._totals[name] for name in ("requests", "billed", "peak", "busy_seconds")}
        seen = list(self._seen) if action == "seen" else []
        return web.json_response({**totals, "in_flight": self._in_flight, "held": len(self._held), "seen": seen})

    async def _balance(self, request: web.Request) -> web.Response:
        try:
            check_key(request.headers.get("authorization"), self._options["keys"])
        except Refused as refused:
            return _response(request, refused.status, _compact(refused.document))
        if raw := self._options["raw"].get("balance"):
            return _response(request, 200, raw.encode())
        total = self._options["balance"]
        info = {"currency": "CNY", "total_balance": total, "granted_balance": "0.00", "topped_up_balance": total}
        return _response(request, 200, _compact({"is_available": float(total) > 0, "balance_infos": [info]}))

    async def _tool(self, request: web.Request) -> web.StreamResponse:
        if request.method != "POST":
            return web.Response(status=405, headers={"Allow": "POST"})
        key, totals = request.headers.get("authorization"), self._totals
        seen: dict[str, Any] = {"tool": request.match_info["tool"], "time": time.monotonic(), "authorization": key}
        self._seen.append(seen)
        self._in_flight += 1
        totals["requests"] += 1
        totals["peak"] = max(totals["peak"], self._in_flight)
        script: dict[str, str] = {}
        try:
            check_key(key, self._options["keys"])
            fields = seen["body"] = parse_request(seen["tool"], request.content_type, await request.read())
            subject = fields["query" if seen["tool"] == "search" else "url"]
            script = dict(_WORD.findall(f"{self._options['script']} {subject}"))
            await self._wait(script)
            status, body = self._answer(seen["tool"], subject, fields, script)
        except Refused as refused:
            status, body = refused.status, _compact(refused.document)
        finally:
            self._in_flight -= 1
            totals["busy_seconds"] += time.monotonic() - seen["time"]
        totals["billed"] += status == 200 and "empty" not in script
        return await _deliver(request, status, body, script)

    async def _wait(self, script: dict[str, str]) -> None:
        if "hold" in script:
            self._held.append(released := asyncio.Event())
            await released.wait()
        if "delay" in script:
            await asyncio.sleep(float(script["delay"]))

    def _answer(self, tool: str, subject: str, fields: dict[str, Any], script: dict[str, str]) -> tuple[int, bytes]:
        if "raw" in script:
            return int(script.get("status", 200)), self._options["raw"][script["raw"]].encode()
        if "status" in script:
            raise Refused(int(script["status"]), subject if "echo" in script else None)
        if float(self._options["balance"]) <= 0:
            raise Refused(402)
        if self._options.get("demo") and not script:
            count, need_content = fields.get("count", 10), fields.get("need_content", False)
            reply = demo.search_reply(subject, count, need_content) if tool == "search" else demo.fetch_reply(subject)
            return 200, _compact(reply)
        if tool == "search":
            count = 0 if "empty" in script else fields.get("count", 10)
            score = 0.2 if "weak" in script else 2.4
            return 200, _hits(subject, count, fields.get("need_content", False), score, "twins" in script)
        if subject.endswith(".pdf"):
            raise Refused(404)
        return 200, _page(
            0 if "empty" in script else int(script.get("chars", 3000)), "clean" not in script, "emoji" in script
        )


def _compact(document: object) -> bytes:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()


@lru_cache(maxsize=16)
def _hits(query: str, count: int, need_content: bool, score: float, twins: bool) -> bytes:
    return _compact({"results": fixtures.hits(query, count, need_content, score, twins)})


@lru_cache(maxsize=4)
def _page(chars: int, escaped: bool, emoji: bool) -> bytes:
    text = fixtures.prose(chars)
    if emoji:  # It makes Python use four bytes for each character.
        text = fixtures.prose(2 * chars).encode("ascii", "ignore").decode()[: chars - 1] + "😀"
    return _compact({"content": fixtures.escape(text) if escaped else text, "title": "MOCK FIXTURE: widgets v1.2"})


@lru_cache(maxsize=16)
def _gzipped(body: bytes) -> bytes:
    return gzip.compress(body, 1)


def _response(request: web.Request, status: int, body: bytes, compress: bool = True) -> web.Response:
    headers = {"Content-Type": "application/json", "Vary": "accept-encoding", "x-ds-trace-id": uuid.uuid4().hex}
    if compress and len(body) > 256 and "gzip" in request.headers.get("accept-encoding", ""):
        body, headers["Content-Encoding"] = _gzipped(body), "gzip"
    if 300 <= status < 400:
        headers["Location"] = request.path
    return web.Response(status=status, body=body, headers=headers)


async def _deliver(request: web.Request, status: int, body: bytes, script: dict[str, str]) -> web.StreamResponse:
    if "pad" in script:
        body = b" " * int(script["pad"]) + body
    if not script.keys() & {"cut", "drop", "drip"}:
        return _response(request, status, body, "plain" not in script)
    response = web.StreamResponse(status=status, headers={"Content-Length": str(len(body))})
    if "drop" not in script:
        await response.prepare(request)
        for index in range(min(600, len(body) // 2)):
            await response.write(body[index : index + 1])
            await asyncio.sleep(0.1 if "drip" in script else 0)
    if request.transport:
        request.transport.close()
    return response
