"""Small MCP clients: plain HTTP for exact control, and the SDK's own."""

import asyncio
import contextlib
import json
from collections import Counter
from dataclasses import dataclass

import aiohttp
import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

from .service import token


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes

    @property
    def outcome(self):
        return self.headers.get("x-mcp-outcome")

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        (block,) = self.json["result"]["content"]
        return block["text"]

    @property
    def is_error(self):
        return self.json["result"]["isError"]


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def outcomes(answers):
    return Counter(answer.outcome for answer in answers)


class Client:
    """One profile's. Each request takes a new connection, so that they spread over the workers."""

    def __init__(self, url, profile="alice", secret=None, **options):
        self.url = url
        self.headers = {"Authorization": f"Bearer {secret or token(profile)}", "Content-Type": "application/json"}
        self.options = options

    async def send(self, body=None, headers=None, method="POST", url=None):
        """A header whose value is None is left out."""
        data = json.dumps(body) if isinstance(body, dict | list) else body
        merged = {name: value for name, value in (self.headers | (headers or {})).items() if value is not None}
        options = {"allow_redirects": False, "skip_auto_headers": ["Accept", "Content-Type"], **self.options}
        async with (
            aiohttp.ClientSession() as session,
            session.request(method, url or self.url, data=data, headers=merged, **options) as response,
        ):
            answered = {name.lower(): value for name, value in response.headers.items()}
            return Answer(response.status, answered, await response.read())

    async def ping(self, **options):
        return await self.send(message("ping"), **options)

    async def call(self, tool, arguments):
        answer = await self.send(message("tools/call", name=tool, arguments=arguments))
        assert answer.status == 200, answer
        return answer

    async def search(self, query="widgets", **arguments):
        return await self.call("search", {"query": query, **arguments})

    async def fetch(self, path="page", **arguments):
        return await self.call("fetch", {"url": f"https://example.com/{path}", **arguments})


def start(*calls):
    return [asyncio.ensure_future(call) for call in calls]


@contextlib.asynccontextmanager
async def sdk_session(url, profile, headers=None, verify=True):
    headers = {"Authorization": f"Bearer {token(profile)}", **(headers or {})}
    async with (
        httpx.AsyncClient(headers=headers, verify=verify, trust_env=False, timeout=30) as http,
        streamable_http_client(url, http_client=http) as (reader, writer, _),
        ClientSession(reader, writer) as session,
    ):
        await session.initialize()
        yield session
