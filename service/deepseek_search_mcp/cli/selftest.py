"""The `selftest` command: the real server and the fake, on loopback, driven by the SDK's client."""

import asyncio
import json
import os
import secrets
import subprocess
import sys
from collections.abc import AsyncIterator
from typing import Any

import httpx
from mcp import ClientSession, types
from mcp.client.streamable_http import streamable_http_client

from ..config.settings import Settings
from ..fake import API_KEY
from ..fake.process import FakeProcess

_MARK = "selftest-private-words"
_PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def run() -> bool:
    tokens = {name: secrets.token_hex(32) for name in ("alice", "bob", "carol")}
    profiles = {**tokens, "carol": {"tokens": [tokens["carol"]], "requests_per_minute": 3}}
    results = []
    with_tavily = Settings.check(os.environ)[0].tavily_api

    def report(name: str, passed: bool) -> None:
        results.append(passed)
        print(f"{'ok  ' if passed else 'FAIL'} {name}", flush=True)

    async def drive(checks: Checks) -> None:
        async for name, passed in checks.all():
            report(name, passed)
        if with_tavily:
            async for name, passed in checks.tavily():
                report(name, passed)

    if os.environ.get("DSM_IMAGE"):
        report(f"not root: user {os.getuid()}", os.getuid() != 0)
    with FakeProcess() as fake:
        environ = {k: v for k, v in os.environ.items() if not k.startswith(("MCP_", "DEEPSEEK_", "REDIS_"))}
        environ |= fake.settings | {"MCP_TOKENS": json.dumps(profiles), "MCP_BIND": "127.0.0.1:0", "MCP_LOG": "calls"}
        environ["MCP_TAVILY_API"] = str(with_tavily)
        command = [sys.executable, "-m", "deepseek_search_mcp", "serve"]
        with subprocess.Popen(
            command, env=environ, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as server:
            assert server.stdout
            log = server.stdout.readline()
            try:
                if '"started"' not in log:
                    report(f"the server starts: {log.strip()}", False)
                    return False
                asyncio.run(drive(Checks(json.loads(log)["url"], tokens, fake)))
            except Exception as error:
                report(f"the checks run to their end: {error!r}", False)
            finally:
                server.terminate()
                log += server.stdout.read()
    calls = [(line["profile"], line["tool"]) for line in map(json.loads, log.splitlines()) if line.get("billed")]
    report(
        "two profiles: each call is logged under its token's profile",
        calls == [("alice", "search"), ("bob", "fetch")] * (2 if with_tavily else 1),
    )
    report(
        "redaction: no token, key, query or URL in the log",
        not any(s in log for s in (*tokens.values(), API_KEY, _MARK)),
    )
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return all(results)


class Checks:
    def __init__(self, url: str, tokens: dict[str, str], fake: FakeProcess) -> None:
        self._url = url
        self._tokens = tokens
        self._fake = fake

    async def all(self) -> AsyncIterator[tuple[str, bool]]:
        names, found = await self._call("alice", "search", query=_MARK)
        yield "the SDK client lists exactly search and fetch", names == ["search", "fetch"]
        yield "search", not found.isError and "MOCK FIXTURE" in str(found.content)
        _, page = await self._call("bob", "fetch", url=f"https://example.com/{_MARK}")
        yield "fetch", not page.isError and "widget_tool --fast" in str(page.content)
        for method in ("GET", "POST", "DELETE"):
            yield f"{method} without a token: 401", await self._status(None, method) == 401
        yield ("a Host that is not listed: 421", await self._status("bob", headers={"Host": "other.example"}) == 421)
        foreign = {"Origin": "https://other.example"}
        yield "an Origin that is not listed: 403", await self._status("bob", headers=foreign) == 403
        yield ("body limit: 413", await self._status("bob", body={**_PING, "params": {"x": _MARK * 1000}}) == 413)
        statuses = [await self._status(name) for name in (*["carol"] * 4, "bob")]
        yield "rate limit: 429 for one profile alone", statuses == [200, 200, 200, 429, 200]
        before = self._fake.ask()["requests"]
        _, failed = await self._call("alice", "search", query=f"{_MARK} mock-status=500 mock-echo")
        yield ("no retry: a failed call is one request", failed.isError and self._fake.ask()["requests"] == before + 1)
        yield "redaction: DeepSeek's error text is not passed on", _MARK not in str(failed.content)

    async def tavily(self) -> AsyncIterator[tuple[str, bool]]:
        async with self._http("alice") as http:
            found = await http.post(f"{self._url}/search", json={"query": _MARK})
        yield "Tavily's search, with a Bearer token", found.is_success and "MOCK FIXTURE" in found.text
        async with self._http(None) as http:
            body = {"urls": [f"https://example.com/{_MARK}"], "api_key": self._tokens["bob"]}
            page = await http.post(f"{self._url}/extract", json=body)
            refused = await http.post(f"{self._url}/search", json={"query": _MARK})
        yield "Tavily's extract, with the token in the body", page.is_success and "widget_tool --fast" in page.text
        yield "Tavily's search without a token: 401", refused.status_code == 401

    def _http(self, profile: str | None) -> httpx.AsyncClient:
        headers = {"Authorization": f"Bearer {self._tokens[profile]}"} if profile else {}
        return httpx.AsyncClient(headers=headers, trust_env=False, timeout=30)

    async def _call(self, profile: str, tool: str, **arguments: Any) -> tuple[list[str], types.CallToolResult]:
        async with (
            self._http(profile) as http,
            streamable_http_client(self._url, http_client=http) as (reader, writer, _),
            ClientSession(reader, writer) as session,
        ):
            await session.initialize()
            listed = await session.list_tools()
            return [tool.name for tool in listed.tools], await session.call_tool(tool, arguments)

    async def _status(
        self, profile: str | None, method: str = "POST", headers: dict[str, str] | None = None, body: object = _PING
    ) -> int:
        async with self._http(profile) as http:
            return (await http.request(method, self._url, headers=headers, json=body)).status_code
