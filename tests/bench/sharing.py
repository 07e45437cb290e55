"""What one profile's load, within its limits, does to another profile on the same worker."""

import asyncio
import statistics

from tests.support.service import token

from . import shapes
from .rig import pressure, spread

QUESTION = "how long does the spring hold its tension"


async def one_by_one(call, count=30):
    times = []
    for _ in range(count):
        await asyncio.sleep(0.05)
        times.append(await call())
    return times


async def under_load(rig):
    pages = {
        "articles": shapes.reply(["short articles"], 2 * 10**6),
        "tables": shapes.reply(["tiny tables"], 2 * 10**6),
    }
    rig.fake.ask("set", raw={name: page.decode() for name, page in pages.items()})
    service = rig.serve(MCP_TAVILY_API="true", MCP_MAX_BODY_BYTES=2**20)
    small = rig.fetch(service.url, "mock-chars=25000", "bob", question=QUESTION)
    yield "A small question alone: s", statistics.median(await one_by_one(small))

    def fetch(script, question):
        return rig.fetch(service.url, script, question=question[:256], expect=b"Untrusted")

    def tavily(route, body, profile="alice", **options):
        return rig.post(f"{service.url}/{route}", body, token(profile), b"{", **options)

    def excluding(count):
        return {"query": "q", "exclude_domains": [f"site{number}.example.com" for number in range(count)]}

    urls = [f"https://example.com/{number},mock-delay=1" for number in range(20)]
    extracts = tavily("extract", {"urls": urls}, statuses=(200, 429))
    loads = {
        "four questions on 2 MB pages": (fetch("mock-chars=1260000", QUESTION), 4),
        "four questions on costlier 2 MB pages": (fetch("mock-raw=tables", shapes.QUESTIONS["letters"]), 4),
        "four questions that name 50 articles": (fetch("mock-raw=articles", shapes.QUESTIONS["articles"]), 4),
        "eight questions on pages that are ranked on the event loop": (fetch("mock-chars=29000", QUESTION), 8),
        "twelve extracts of 20 slow pages": (extracts, 12),
        "searches that exclude 5,000 domains": (tavily("search", excluding(5000)), 4),
        "searches that exclude 8,000 domains": (tavily("search", excluding(8000), statuses=(400,)), 4),
    }
    for name, (call, concurrency) in loads.items():
        async with pressure(call, concurrency):
            await asyncio.sleep(1)
            yield f"A small question beside {name}: s", spread(await one_by_one(small))
            if call is extracts:
                one_page = tavily("extract", {"urls": "https://example.com/a"}, "bob")
                yield f"A one-page extract beside {name}: s", spread(await one_by_one(one_page))


EXPERIMENTS = [under_load]
