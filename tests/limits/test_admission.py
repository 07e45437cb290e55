"""The window, slots, turns and pacing, over several workers on a real Redis."""

import asyncio
import bisect
import time
from collections import Counter

import pytest

from tests.support.accounts import finish
from tests.support.admissions import lease, three_workers
from tests.support.client import Client, outcomes, start
from tests.support.service import profiles
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


@pytest.fixture
def cluster(serve, redis_url):
    def cluster(tokens=None, **settings):
        return serve(tokens, **{"REDIS_URL": redis_url, "MCP_WORKERS": 3, "MCP_QUEUE_SECONDS": 60} | settings)

    return cluster


@pytest.fixture
def one_worker(app, redis_url):
    return lambda tokens=None, **settings: app(tokens, **{"REDIS_URL": redis_url, "MCP_QUEUE_SECONDS": 60} | settings)


def queries(fake):
    return [request["body"].get("query", "fetch").split()[0] for request in fake.ask("seen")["seen"]]


def most_in_a_second(times):
    return max(bisect.bisect(times, moment + 1) - index for index, moment in enumerate(times))


async def release_one_at_a_time(fake, count):
    for _ in range(count):
        before = fake.ask("release?count=1")["requests"]
        await until(lambda before=before: (now := fake.ask())["requests"] > before and now["held"] == now["in_flight"])


async def test_two_instances_share_one_window_and_one_pool(cluster, fake):
    first = cluster(MCP_WORKERS=2, MCP_REQUESTS_PER_MINUTE="")
    second = cluster(MCP_WORKERS=2, MCP_REQUESTS_PER_MINUTE="", MCP_REDIS_PREFIX=first.env["MCP_REDIS_PREFIX"])
    urls = [first.url, second.url]

    pings = await asyncio.gather(*(Client(urls[n % 2]).ping() for n in range(400)))
    assert Counter(ping.status for ping in pings) == {200: 120, 429: 280}
    assert first.redis.zcard(f"{first.base}window:alice") == 120

    calls = start(*(Client(urls[n % 2], "bob").search("mock-hold") for n in range(48)))
    await until(lambda: fake.ask()["held"] == 8 and first.waiting() == 40)
    assert outcomes(await finish(fake, calls)) == {"ok": 48}
    assert (fake.ask()["peak"], fake.ask()["requests"], first.slots()) == (8, 48, 0)


async def test_the_embedded_store_queues_in_the_same_way(app, fake):
    client = Client(app(MCP_QUEUE_SECONDS=60).url)
    calls = start(*(client.search("mock-hold") for _ in range(24)))
    await until(lambda: fake.ask()["held"] == 8)
    assert outcomes(await finish(fake, calls)) == {"ok": 24}
    assert fake.ask()["peak"] == 8


@pytest.mark.parametrize("seconds", [0, 0.3])
async def test_the_wait_for_a_slot_is_bounded(one_worker, fake, seconds):
    service = one_worker(MCP_MAX_CONCURRENCY=1, MCP_QUEUE_SECONDS=seconds)
    calls = start(Client(service.url).search("mock-hold"))
    await until(lambda: fake.ask()["held"])
    refused = await Client(service.url, "bob").search()
    assert (refused.outcome, refused.is_error) == ("queue_timeout", True)
    assert f"queue limit of {seconds} s" in refused.text
    await finish(fake, calls)
    assert (service.ledger(), service.waiting(), fake.ask()["requests"]) == ({"billed": 1, "cost": 5000}, 0, 1)


async def test_a_quiet_profile_gets_the_next_free_slot(cluster, fake):
    service = cluster()
    calls = start(*(Client(service.url).search("alice mock-hold") for _ in range(64)))
    await until(lambda: service.waiting() == 56 and fake.ask()["held"] == 8)
    calls += start(Client(service.url, "bob").search("bob mock-hold"))
    await until(lambda: service.waiting() == 57)
    await release_one_at_a_time(fake, 2)
    assert queries(fake)[8:] == ["bob", "alice"]
    assert fake.ask()["in_flight"] == 8
    assert outcomes(await finish(fake, calls)) == {"ok": 65}


async def test_busy_profiles_take_turns_however_many_calls_each_has(cluster, fake):
    service, calls = cluster(), []
    for name, count in (("alice", 60), ("bob", 25), ("carol", 12)):
        calls += start(*(Client(service.url, name).search(f"{name} mock-hold") for _ in range(count)))
        queued = len(calls) - 8
        await until(lambda queued=queued: service.waiting() == queued and fake.ask()["held"] == 8)
    await release_one_at_a_time(fake, 30)
    assert queries(fake)[8:] == ["bob", "carol", "alice"] * 10
    await finish(fake, calls)


async def test_one_profile_is_served_in_order_across_both_tools(cluster, fake):
    service = cluster(MCP_MAX_CONCURRENCY=1)
    client, calls = Client(service.url), []
    for n in range(9):
        calls += start(client.fetch("mock-hold") if n % 4 == 2 else client.search(f"{n} mock-hold"))
        await until(lambda n=n: service.waiting() == n and fake.ask()["held"])
    await finish(fake, calls)
    assert queries(fake) == ["0", "1", "fetch", "3", "4", "5", "fetch", "7", "8"]


async def test_a_profile_at_its_own_cap_holds_nobody_up(one_worker, fake):
    service = one_worker(profiles("bob", alice={"max_concurrency": 2}))
    calls = start(*(Client(service.url).search("mock-hold") for _ in range(10)))
    await until(lambda: service.waiting() == 8 and fake.ask()["held"] == 2)
    assert (await Client(service.url, "bob").search()).outcome == "ok"
    assert outcomes(await finish(fake, calls)) == {"ok": 10}
    assert fake.ask()["peak"] == 3


async def test_stalled_fetches_leave_a_slot_for_searches(one_worker, fake):
    service = one_worker()
    calls = start(*(Client(service.url).fetch("mock-hold") for _ in range(20)))
    await until(lambda: service.waiting() == 13 and fake.ask()["held"] == 7)
    for profile in ("bob", "alice"):
        assert (await Client(service.url, profile).search()).outcome == "ok"
    assert fake.ask()["held"] == 7
    assert outcomes(await finish(fake, calls)) == {"ok": 20}


async def test_a_long_call_keeps_its_slot_past_the_length_of_a_lease(one_worker, fake):
    service = one_worker(MCP_MAX_CONCURRENCY=1)
    calls = start(Client(service.url).search("mock-delay=9"))
    await until(lambda: fake.ask()["in_flight"])
    assert outcomes([await Client(service.url, "bob").search(), await calls[0]]) == {"ok": 2}
    assert fake.ask()["peak"] == 1


async def test_a_burst_of_fetches_is_paced_and_searches_pass(cluster, fake):
    service = cluster(MCP_MAX_CONCURRENCY=256)
    client = Client(service.url)
    calls = start(*(client.fetch() for _ in range(200)))
    await until(lambda: service.waiting() > 50)
    assert outcomes([await client.search() for _ in range(3)]) == {"ok": 3}
    assert service.waiting() > 0
    assert outcomes(await asyncio.gather(*calls)) == {"ok": 200}
    times = [request["time"] for request in fake.ask("seen")["seen"] if request["tool"] == "fetch"]
    assert most_in_a_second(times) <= 25


async def test_calls_that_are_slow_to_connect_keep_their_place_in_the_pace(redis_url):
    times = []

    async def call(admission, connecting):
        async with lease(admission) as granted:
            await asyncio.sleep(connecting)
            granted.mark_sent()
            times.append(time.monotonic())

    async with three_workers(redis_url, DEEPSEEK_SEARCH_QPS="5", MCP_MAX_CONCURRENCY="99") as (workers, _, _):
        await asyncio.gather(*(call(workers[n % 3], 1.5 if n < 5 else 0) for n in range(12)))
    assert most_in_a_second(times) <= 5
