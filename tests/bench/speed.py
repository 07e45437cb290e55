"""What a call costs, beside FastMCP and at scale. Each experiment yields (name, figure) pairs."""

import asyncio
import itertools
import random
import re
import statistics
import time
from collections import defaultdict
from pathlib import Path

import psutil

from deepseek_search_mcp.fake import API_KEY
from tests.support.nginx import Nginx
from tests.support.redis_server import RedisServer
from tests.support.service import profiles, token

from .rig import QUERY, cpu, cpu_ms, percentile, pressure, ratios, run, spread

ROUNDS = 7
SHORT_ROUNDS = 41  # Many short rounds, so that a change in the machine's speed meets every contestant alike.
TAVILY = {"query": QUERY, "max_results": 10}


async def interleaved(contestants):
    """CPU ms a call for each of {name: (processes, call, count)}, round by round."""
    figures = defaultdict(list)
    for _, call, _ in contestants.values():
        await run(call, 50)
    for _ in range(SHORT_ROUNDS):
        for name, contestant in contestants.items():
            figures[name].append(await cpu_ms(*contestant))
    return figures


async def cpu_for_a_call(rig):
    ours, metered = rig.serve(MCP_TAVILY_API="true"), rig.serve(MCP_METRICS_TOKEN="m")
    cache = rig.enter_context(RedisServer("cache"))
    cached = rig.serve(MCP_CACHE_SECONDS=3600, MCP_CACHE_REDIS_URL=cache.url)
    (typed_url, typed), (plain_url, plain) = rig.baseline("typed"), rig.baseline("plain")
    figures = await interleaved(
        {
            "typed FastMCP": ([typed], rig.search(typed_url), 32),
            "search": (ours.workers, rig.search(ours.url), 80),
            "plain FastMCP": ([plain], rig.search(plain_url), 80),
            "typed FastMCP, new connections": ([typed], rig.search(typed_url, reconnect=True), 32),
            "search, new connections": (ours.workers, rig.search(ours.url, reconnect=True), 80),
            "search through Tavily's route": (
                ours.workers,
                rig.post(f"{ours.url}/search", TAVILY, token("alice")),
                80,
            ),
            "search with metrics on": (metered.workers, rig.search(metered.url), 80),
            "search from the cache": (cached.workers, rig.search(cached.url), 80),
            "search with need_content": (
                ours.workers,
                rig.search(ours.url, QUERY.replace("=hits", "=pages"), need_content=True),
                16,
            ),
            "question on 100,000 chars": (
                ours.workers,
                rig.fetch(ours.url, "mock-chars=100000", question="widget 弹簧"),
                16,
            ),
            "Redis, for a search": ([psutil.Process(rig.redis.process.pid)], rig.search(ours.url), 80),
        }
    )
    for name, values in figures.items():
        yield f"CPU ms: {name}", spread(values)
    for baseline in ("typed FastMCP", "plain FastMCP"):
        yield f"CPU: search / {baseline}", ratios(figures["search"], figures[baseline])
    for above, below in (
        ("search, new connections", "typed FastMCP, new connections"),
        ("search with need_content", "search"),
    ):
        yield f"CPU: {above} / {below}", ratios(figures[above], figures[below])
    rig.redis.client.config_resetstat()
    await run(rig.search(ours.url), 100, 1)
    yield "Redis round trips for a call", rig.redis.client.info("commandstats")["cmdstat_evalsha"]["calls"] / 100
    yield "Worker's resident MB after the run", ours.workers[0].memory_info().rss / 1e6


async def added_latency(rig):
    nginx = rig.enter_context(Nginx.host(rig.serve().port))
    calls = {
        "direct": rig.post(f"{rig.fake.url}/v1/tools/search", {"query": QUERY}, API_KEY),
        "through nginx": rig.search(nginx.plain_url),
        "plain FastMCP": rig.search(rig.baseline("plain")[0]),
    }
    added, everything, chance = defaultdict(list), defaultdict(list), random.Random(1)
    for _ in range(ROUNDS):
        times = defaultdict(list)
        for name in chance.sample([*calls] * 200, 600):  # shuffled, so that none always follows the same other
            await asyncio.sleep(0.003)
            times[name].append(await calls[name]() * 1000)
        direct = statistics.median(times.pop("direct"))
        for name, values in times.items():
            added[name].append(statistics.median(values) - direct)
            everything[name] += [value - direct for value in values]
    for name, values in added.items():
        yield f"Added ms, median: {name}", spread(values)
        yield f"Added ms, p99: {name}", percentile(everything[name], 99)
    yield "Added median: ours / plain FastMCP", ratios(added["through nginx"], added["plain FastMCP"])


async def many_slots(rig):
    service = rig.serve(MCP_MAX_CONCURRENCY=256, MCP_WORKERS=2, DEEPSEEK_SEARCH_QPS=0)
    async with pressure(rig.search(service.url, "mock-delay=1"), 320) as done:
        await asyncio.sleep(4)
        began, before = time.perf_counter(), len(done)
        await asyncio.sleep(30)
        rate = (len(done) - before) / (time.perf_counter() - began)
    yield "256 slots, 1 s upstream: calls a second", rate
    yield "256 slots: peak at the fake", rig.fake.ask()["peak"]


async def many_profiles(rig):
    contestants, redis = {}, psutil.Process(rig.redis.process.pid)
    for count in (10, 10_000):
        names = [f"p{number}" for number in range(count)]
        service = rig.serve(profiles(*names))
        calls = itertools.cycle([rig.search(service.url, profile=name) for name in names])
        contestants[count] = [*service.workers, redis], lambda calls=calls: next(calls)(), 400
    figures = await interleaved(contestants)
    yield "CPU with Redis: 10,000 profiles / 10", ratios(figures[10_000], figures[10])
    yield "Worker's resident MB with 10,000 profiles", service.workers[0].memory_info().rss / 1e6


async def long_queue(rig):
    service, figures = rig.serve(MCP_QUEUE_SECONDS=50), defaultdict(list)
    processes = [*service.workers, psutil.Process(rig.redis.process.pid)]
    for _, waiting in itertools.product(range(ROUNDS), (10, 1000)):
        async with pressure(rig.search(service.url, "mock-delay=0.03"), 8 + waiting) as done:
            await asyncio.sleep(1)
            before, calls = cpu(*processes), len(done)
            await asyncio.sleep(5)
            figures[waiting].append((cpu(*processes) - before) / (len(done) - calls))
    yield "CPU with Redis: 1,000 waiting / 10", ratios(figures[1000], figures[10])


async def page_sizes(rig):
    def peak(worker):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{worker.pid}/status").read_text())[1]) / 1000

    for name, arguments in (("slice", {}), ("question", {"question": "widget 弹簧"})):
        for size, chars in (("200 KB", 126_000), ("2 MB", 1_260_000)):  # the size of DeepSeek's reply
            service = rig.serve()
            await run(rig.fetch(service.url, "", **arguments), 20, 1)
            before = peak(service.workers[0])
            times = await run(rig.fetch(service.url, f"mock-chars={chars}", **arguments), 15, 1)
            yield f"{size} page, {name}: ms", spread(time * 1000 for time in times)
            yield f"{size} page, {name}: MB more at the peak", peak(service.workers[0]) - before


async def two_workers(rig):
    services, rates = [rig.serve(MCP_WORKERS=count, MCP_MAX_CONCURRENCY=64) for count in (1, 2)], ([], [])
    for _, index in itertools.product(range(ROUNDS), (0, 1)):
        # Callers join one by one: a burst of connections would all go to one worker, and stay there.
        async with pressure(rig.search(services[index].url), 48, gap=0.02) as done:
            began, before = time.perf_counter(), len(done)
            await asyncio.sleep(3)
            rates[index].append((len(done) - before) / (time.perf_counter() - began))
    yield "Calls a second: one worker", spread(rates[0])
    yield "Calls a second: two workers", spread(rates[1])
    yield "Two workers: the busier one's share of CPU", max(map(cpu, services[1].workers)) / cpu(*services[1].workers)


EXPERIMENTS = [cpu_for_a_call, added_latency, many_slots, many_profiles, long_queue, page_sizes, two_workers]
