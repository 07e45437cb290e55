"""What the benchmarks share: the servers, the load and the figures."""

import asyncio
import contextlib
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import aiohttp
import psutil

from deepseek_search_mcp.fake import API_KEY
from deepseek_search_mcp.fake.process import FakeProcess
from tests.support.client import message
from tests.support.redis_server import RedisServer
from tests.support.service import Service, token
from tests.support.waiting import free_port, listening, wait_for

from . import texts

QUERY = f"{texts.QUERY} -mock-raw=hits"  # As an exclusion, the fake's script is not among the words that are ranked.
# Every limit is checked, and none is reached.
LIMITS = {"MCP_WORKERS": 1, "MCP_DAILY_BUDGET": 10**6, "DEEPSEEK_SEARCH_QPS": 10**6, "DEEPSEEK_FETCH_QPS": 10**6}


class Rig(contextlib.AsyncExitStack):
    """One experiment's Redis, fake and HTTP client."""

    async def __aenter__(self):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.redis = self.enter_context(RedisServer())
        self.fake = self.enter_context(FakeProcess())
        self.fake.ask("set", raw={"hits": texts.search_reply(), "pages": texts.search_reply(need_content=True)})
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=4)  # FastMCP closes an idle connection after 5 s.
        self.http = await self.enter_async_context(aiohttp.ClientSession(connector=connector))
        return self

    def serve(self, tokens=None, **settings):
        usual = LIMITS | {"REDIS_URL": self.redis.url, "MCP_LOG": "errors"}
        return self.enter_context(Service(self.folder, self.fake, tokens, **usual | settings))

    def baseline(self, kind):
        """Its URL and its process."""
        port = free_port()
        command = [
            *(sys.executable, "-W", "ignore"),
            Path(__file__).with_name("fastmcp_baseline.py"),
            kind,
            str(port),
            self.fake.url,
            API_KEY,
        ]
        process = self.enter_context(subprocess.Popen(command))
        self.callback(process.kill)
        wait_for(lambda: listening(port))
        return f"http://127.0.0.1:{port}/mcp", psutil.Process(process.pid)

    def post(self, url, body, secret, expect=b"MOCK FIXTURE 10", reconnect=False, statuses=(200,)):
        """A function that makes the request, checks its reply, and returns the seconds that it took."""
        headers = {
            "Authorization": f"Bearer {secret}",
            "Content-Type": "application/json",
            "Accept": "application/json",
        }
        headers |= {"Connection": "close"} if reconnect else {}
        data = json.dumps(body).encode()

        async def call():
            began = time.perf_counter()
            async with self.http.post(url, data=data, headers=headers) as response:
                reply = await response.read()
            assert response.status in statuses, reply
            assert expect in reply, reply
            assert b'"isError":true' not in reply, reply
            return time.perf_counter() - began

        return call

    def search(self, url, query=QUERY, profile="alice", reconnect=False, **arguments):
        return self.post(
            url,
            message("tools/call", name="search", arguments={"query": query, **arguments}),
            token(profile),
            reconnect=reconnect,
        )

    def fetch(self, url, script, profile="alice", expect=b"widget", **arguments):
        arguments["url"] = f"https://example.com/{script}"
        return self.post(url, message("tools/call", name="fetch", arguments=arguments), token(profile), expect)


async def run(call, count, concurrency=8):
    turns = iter(range(count))

    async def caller():
        return [await call() for _ in turns]

    return list(itertools.chain(*await asyncio.gather(*(caller() for _ in range(concurrency)))))


@contextlib.asynccontextmanager
async def pressure(call, concurrency, gap=0.001):
    """Keeps that many calls pending. Yields the list of finished calls' seconds, which grows."""
    done, running = [], True

    async def caller():
        while running and len(done) < 10**6:
            done.append(await call())

    async with asyncio.TaskGroup() as callers:
        for _ in range(concurrency):
            callers.create_task(caller())
            await asyncio.sleep(gap)
        yield done
        running = False


def cpu(*processes):
    """Seconds, from Linux's CPU clock of each process. /proc counts only hundredths."""
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes)


async def cpu_ms(processes, call, count):
    before = cpu(*processes)
    await run(call, count)
    return (cpu(*processes) - before) * 1000 / count


def spread(values):
    values = list(values)
    return {"median": statistics.median(values), "least": min(values), "most": max(values)}


def ratios(above, below):
    return spread(a / b for a, b in zip(above, below, strict=True))


def percentile(values, rank):
    return statistics.quantiles(values, n=100, method="inclusive")[rank - 1]
