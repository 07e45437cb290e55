"""The times that the limits promise, on three workers. The tests assert the counts."""

import asyncio
import contextlib
import random
import time

from deepseek_search_mcp.auth.tokens_file import TokensFile
from deepseek_search_mcp.config.secret import Secret
from tests.support.accounts import finish, held_searches
from tests.support.client import Client, start
from tests.support.redis_server import RedisServer
from tests.support.sentinel import SentinelGroup
from tests.support.waiting import until

from .rig import pressure, run, spread

THREE = {"MCP_WORKERS": 3, "MCP_QUEUE_SECONDS": 20}
UPSTREAM = 0.4  # DeepSeek's median for a search
SLOW = f"mock-delay={UPSTREAM}"


async def timed(call, outcome):
    began = time.perf_counter()
    assert (await call).outcome == outcome
    return (time.perf_counter() - began) * 1000


async def fairness(rig):
    service, chance, waits = rig.serve(**THREE), random.Random(1), []
    async with pressure(rig.search(service.url, SLOW), 64):
        await asyncio.sleep(2)
        began, busy = time.perf_counter(), rig.fake.ask()["busy_seconds"]
        for _ in range(40):
            await asyncio.sleep(chance.uniform(0, UPSTREAM))
            waits.append((await rig.search(service.url, SLOW, "bob")() - UPSTREAM) * 1000)
        used = (rig.fake.ask()["busy_seconds"] - busy) / 8 / (time.perf_counter() - began)
    yield "Quiet profile's wait behind 64 calls of 400 ms: ms", spread(waits)
    yield "Slots in use meanwhile: %", used * 100

    async with contextlib.AsyncExitStack() as stack:
        loads = (("alice", 64), ("bob", 24), ("carol", 12))
        done = [await stack.enter_async_context(pressure(rig.search(service.url, SLOW, name), n)) for name, n in loads]
        await asyncio.sleep(2)
        before = list(map(len, done))
        await asyncio.sleep(15)
        yield (
            "Calls served to profiles with 64, 24 and 12 pending",
            spread(len(d) - b for d, b in zip(done, before, strict=True)),
        )

    stalled = start(*(Client(service.url).fetch("mock-hold") for _ in range(30)))
    await until(lambda: service.waiting() == 23)
    yield (
        "A search while every fetch is stalled: ms",
        spread(t * 1000 for t in await run(rig.search(service.url, profile="bob"), 20, 1)),
    )
    await finish(rig.fake, stalled)


async def healing(rig):
    service = rig.serve(**THREE)
    client, figures = Client(service.url, "bob"), {"refusal": [], "return": []}
    for away, back in [(rig.redis.freeze, rig.redis.thaw), (rig.redis.stop, rig.redis.start)] * 3:
        away()
        figures["refusal"] += await asyncio.gather(*(timed(client.search(), "redis_down") for _ in range(10)))
        back()
        figures["return"].append(await timed(client.search(), "ok"))
    yield "Refusal with Redis frozen or stopped: ms", spread(figures["refusal"])
    yield "First call served after its return: ms", spread(figures["return"])

    with service.only(victim := service.workers[0]):
        lost = held_searches(service, 14)
        await until(lambda: service.waiting() == 6)
        victim.kill()
    yield "A killed worker's slots return: ms", await timed(client.search(), "ok")
    await asyncio.gather(*lost, return_exceptions=True)

    file, waits = TokensFile(Secret("MCP_TOKENS_FILE", service.tokens_file)), []
    async with pressure(rig.search(service.url, "mock-delay=0.05", "bob"), 6):
        for number in range(10):
            newcomer = Client(service.url, secret=file.add(f"new{number}").token)
            waits.append(await timed(newcomer.ping(), "ok"))
            file.revoke(f"new{number}")
            waits.append(await timed(newcomer.ping(), "bad_token"))
    yield "First request after a token is added or revoked, already obeying: ms", spread(waits)


async def fail_over(rig):
    for cause in ("frozen", "stopped"):
        group = rig.enter_context(SentinelGroup())
        client = Client(rig.serve(REDIS_URL=group.url).url)
        await timed(client.search(), "ok")
        group.primary.freeze() if cause == "frozen" else group.primary.stop()
        await until(group.is_promoted)
        began = time.perf_counter()
        while (await client.search()).outcome != "ok":
            assert time.perf_counter() - began < 30
        yield (
            f"From Sentinel's promotion to the next call served, primary {cause}: ms",
            (time.perf_counter() - began) * 1000,
        )


async def neighbours(rig):
    cache = rig.enter_context(RedisServer("cache"))
    service = rig.serve()
    async with pressure(rig.fetch(service.url, "mock-chars=1260000", question="widget 弹簧"), 1):
        times = await run(rig.search(service.url, profile="bob"), 300, 1)
    yield "A search while the same worker ranks 2 MB pages: ms", spread(t * 1000 for t in times)
    cached = rig.serve(MCP_CACHE_SECONDS=60, MCP_CACHE_REDIS_URL=cache.url)
    cache.freeze()
    times = await run(rig.search(cached.url, need_content=True), 100, 1)
    yield "A need_content search with the cache frozen: ms", spread(t * 1000 for t in times)


EXPERIMENTS = [fairness, healing, fail_over, neighbours]
