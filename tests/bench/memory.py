"""Memory under the loads that use the most of it. A figure is the PSS of the master and all workers."""

import asyncio
import time

import psutil

from tests.support.client import Client, outcomes
from tests.support.redis_server import RedisServer
from tests.support.waiting import until

from . import shapes
from .rig import pressure

HEAVY = "mock-emoji,mock-chars=1640000"  # DeepSeek's reply is then just under 2 MiB.
QUESTION = "how long does the spring hold its tension"


async def peak_while(service, calls):
    """Returns the peak in MB, and the calls' results."""
    processes, running = [psutil.Process(service.process.pid), *service.workers], asyncio.gather(*calls)

    def watch():
        peak = 0
        while not running.done():
            peak = max(peak, sum(process.memory_full_info().pss for process in processes))
            time.sleep(0.05)
        return peak / 1e6

    return await asyncio.gather(asyncio.to_thread(watch), running)


async def heavy_pages(rig):
    cache = {"MCP_CACHE_SECONDS": 600, "MCP_CACHE_REDIS_URL": rig.enter_context(RedisServer("cache")).url}
    for name, settings, distinct in (("cache off", {}, True), ("cache on", cache, True), ("one page", cache, False)):
        service = rig.serve(MCP_WORKERS=2, **settings)
        await until(lambda service=service: len(service.workers) == 2)
        client, before = Client(service.url), rig.fake.ask()["billed"]
        calls = (client.fetch(f"{number * distinct},{HEAVY}", question=QUESTION) for number in range(100))
        peak, answers = await peak_while(service, calls)
        paid = rig.fake.ask()["billed"] - before
        assert paid == outcomes(answers)["ok"]
        yield f"100 questions on 2 MB pages, {name}", f"{peak:.0f} MB, paid {paid}, {dict(outcomes(answers))}"
        service.close()


async def largest_pages(rig):
    """The stack allows 512 MB for its two workers."""
    rig.fake.ask("set", raw={"a": shapes.reply(["dense Chinese"], 8 * 2**20 - 1000).decode()})
    service = rig.serve(MCP_WORKERS=2, DEEPSEEK_MAX_RESPONSE_BYTES=8 * 2**20)
    await until(lambda: len(service.workers) == 2)
    for name, script, question in (
        ("dense Chinese", "mock-raw=a", shapes.QUESTIONS["Chinese"]),
        ("English with an emoji", "mock-emoji,mock-chars=6500000", QUESTION),
    ):
        clients = [Client(service.url, profile) for profile in ("alice", "bob", "carol")] * 20
        before = rig.fake.ask()["billed"]
        peak, answers = await peak_while(service, (client.fetch(script, question=question) for client in clients))
        assert rig.fake.ask()["billed"] - before == outcomes(answers)["ok"]
        yield f"60 questions from 3 profiles on 8 MB of {name}", f"{peak:.0f} MB, {dict(outcomes(answers))}"


async def heavy_extracts(rig):
    service = rig.serve(MCP_WORKERS=2, MCP_TAVILY_API="true")
    await until(lambda: len(service.workers) == 2)
    client, urls = Client(f"{service.url}/extract"), [f"https://example.com/{n},{HEAVY}" for n in range(20)]
    peak, answers = await peak_while(service, (client.send({"urls": urls}) for _ in range(20)))
    delivered = sum(len(answer.json.get("results", [])) for answer in answers)
    assert delivered == rig.fake.ask()["billed"]
    yield "20 extracts of 20 pages of 2 MB", f"{peak:.0f} MB, paid and delivered {delivered}"


async def waiting_calls(rig):
    service = rig.serve(MCP_QUEUE_SECONDS=50)
    async with pressure(rig.search(service.url, "mock-delay=0.05"), 1008):
        await until(lambda: service.waiting() > 980)
        yield "Worker's resident MB with 1,000 waiting", service.workers[0].memory_info().rss / 1e6


EXPERIMENTS = [heavy_pages, largest_pages, heavy_extracts, waiting_calls]
