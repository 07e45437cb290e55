import asyncio
import threading

import pytest

from deepseek_search_mcp.api.mcp import tools
from deepseek_search_mcp.core.page_memory import PageMemory
from tests.support.client import Client, outcomes, start
from tests.support.waiting import until

pytestmark = pytest.mark.anyio
HEAVY = "mock-emoji,mock-chars=1700000"


async def test_a_full_worker_refuses_before_paying_and_delivers_all_that_was_paid(app, fake, redis_url, monkeypatch):
    may_render, rendering = threading.Event(), []

    def slow_render(*arguments):
        rendering.append(True)
        may_render.wait(60)
        return "rendered"

    monkeypatch.setattr(tools, "render_page", slow_render)
    monkeypatch.setattr("deepseek_search_mcp.core.service.PageMemory", lambda: PageMemory(16 * 2**20))
    service = app(REDIS_URL=redis_url, MCP_QUEUE_SECONDS=1)
    client = Client(service.url)
    paid = start(client.fetch(HEAVY, question="a"), client.fetch(HEAVY, question="b"))
    try:
        await until(lambda: rendering and service.ledger()["billed"] == 2)
        refused = await asyncio.gather(client.fetch(), client.search(need_content=True))
        assert (await client.search()).outcome == "ok"
        assert (await Client(service.url, "bob").search(need_content=True, count=1)).outcome == "ok"
    finally:
        may_render.set()
    assert outcomes(refused) == {"queue_timeout": 2}
    assert outcomes(await asyncio.gather(*paid)) == {"ok": 2}
    assert (await client.fetch()).outcome == "ok"
    assert (fake.ask()["requests"], service.ledger()["cost"]) == (5, 25000)


async def test_when_two_profiles_have_filled_the_memory_room_goes_to_the_waiting_ones_in_turn():
    memory, order = PageMemory(100), []

    async def take(profile):
        await memory.until_room(profile)
        memory.count(profile, 10)
        order.append(profile)

    memory.count("alice", 900)
    assert (memory.has_room("alice"), memory.has_room("bob")) == (False, True)
    memory.count("bob", 50)
    waiting = start(*map(take, ["carol"] * 3 + ["dave"]))
    await asyncio.sleep(0)
    memory.count("bob", -20)
    await until(lambda: len(order) == 2)
    assert order == ["carol", "dave"]
    memory.count("bob", -30)
    await asyncio.gather(*waiting)
