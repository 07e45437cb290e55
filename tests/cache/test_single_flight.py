"""Identical calls in flight."""

import asyncio
import re

import pytest

from deepseek_search_mcp.cache.backends import MemoryBackend, RedisBackend
from deepseek_search_mcp.cache.single_flight import SingleFlight
from deepseek_search_mcp.storage.clients import client_for
from deepseek_search_mcp.storage.connection import PipelinedConnection
from tests.support.accounts import finish, held_searches
from tests.support.client import Client, outcomes, start
from tests.support.service import profiles
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


async def polled(cache_redis, times):
    def polls():
        return cache_redis.client.info("commandstats")["cmdstat_mget"]["calls"]

    enough = polls() + times
    await until(lambda: polls() > enough)


async def follow(service, cache_redis, count, query, profile="alice"):
    """Starts calls, and returns once each has been following for a while."""
    window = f"{service.base}window:{profile}"
    before = service.redis.zcard(window)
    calls = start(*(Client(service.url, profile).search(query) for _ in range(count)))
    await until(lambda: service.redis.zcard(window) == before + count)
    await polled(cache_redis, 10 * count)
    return calls


async def test_fifty_identical_calls_at_once_are_one_request_and_one_charge(cached_cluster, fake):
    service = cached_cluster()
    answers = await asyncio.gather(*(Client(service.url).search("mock-delay=0.3") for _ in range(50)))
    assert outcomes(answers) == {"ok": 1, "cached": 49}
    assert all("MOCK FIXTURE 10" in answer.text for answer in answers)
    assert fake.ask()["requests"] == 1
    assert service.ledger() == {"billed": 1, "cached": 49, "cost": 5000, "saved": 49 * 5000}


async def test_the_embedded_cache_shares_a_flight_too(app, fake):
    client = Client(app(MCP_CACHE_SECONDS=60).url)
    assert outcomes(await asyncio.gather(*(client.fetch("mock-delay=0.3") for _ in range(20)))) == {
        "ok": 1,
        "cached": 19,
    }


async def test_followers_share_a_failure(cached_cluster, cache_redis, fake):
    service, query = cached_cluster(), "mock-hold mock-status=500"
    leader = start(Client(service.url).search(query))
    await until(lambda: fake.ask()["held"])
    followers = await follow(service, cache_redis, 10, query)
    assert outcomes(await finish(fake, leader + followers)) == {"upstream_failed": 11}
    assert fake.ask()["requests"] == 1


async def test_followers_get_the_result_of_a_leader_who_hung_up_in_flight(cached, cache_redis, fake):
    service = cached()
    (leader,) = start(Client(service.url).search("mock-hold"))
    await until(lambda: fake.ask()["held"])
    followers = await follow(service, cache_redis, 10, "mock-hold")
    leader.cancel()
    await asyncio.sleep(5)  # longer than a leader's key lasts unless it is renewed
    assert outcomes(await finish(fake, followers)) == {"cached": 10}
    assert fake.ask()["requests"] == 1


@pytest.mark.parametrize("end", ["hangs up", "is killed"])
async def test_a_follower_takes_over_from_a_leader_who_never_sent(cached_cluster, cache_redis, fake, end):
    service = cached_cluster(MCP_MAX_CONCURRENCY=1)
    doomed, other, _ = await until(lambda: len(service.workers) == 3 and service.workers)
    with service.only(other):
        blocker = held_searches(service, 1, "bob")
        await until(lambda: fake.ask()["held"])
    with service.only(doomed):
        (leader,) = start(Client(service.url).search("same"))
        await until(service.waiting)
    with service.only(other):
        followers = await follow(service, cache_redis, 10, "same")
    doomed.kill() if end == "is killed" else leader.cancel()
    await asyncio.gather(leader, return_exceptions=True)
    if end == "hangs up":
        await until(lambda: "hung_up" in service.log)
    assert outcomes(await finish(fake, blocker + followers)) == {"ok": 2, "cached": 9}
    assert fake.ask()["requests"] == 2


async def test_a_killed_leaders_call_is_not_sent_again(cached_cluster, cache_redis, fake):
    service = cached_cluster()
    doomed, other, _ = await until(lambda: len(service.workers) == 3 and service.workers)
    with service.only(doomed):
        leader = start(Client(service.url).search("mock-hold"))
        await until(lambda: fake.ask()["held"])
    with service.only(other):
        followers = await follow(service, cache_redis, 10, "mock-hold")
    doomed.kill()
    await asyncio.gather(*leader, return_exceptions=True)
    assert outcomes(await asyncio.gather(*followers)) == {"shared_call_lost": 10}
    assert (fake.ask()["requests"], service.ledger()) == (1, {"unknown": 1, "cost": 5000})


async def test_one_profile_never_joins_anothers_flight(cached, fake):
    service = cached()
    calls = start(*(Client(service.url, name).search("mock-hold") for name in ("alice", "bob")))
    await until(lambda: fake.ask()["held"] == 2)
    assert outcomes(await finish(fake, calls)) == {"ok": 2}


async def test_a_shared_flight_does_not_pass_on_its_leaders_budget_refusal(cached):
    service = cached(profiles("bob", alice={"daily_budget": 0}), MCP_CACHE_SCOPE="shared")
    answers = await asyncio.gather(*(Client(service.url, name).search() for name in ["alice"] * 10 + ["bob"] * 10))
    assert outcomes(answers[10:]) == {"ok": 1, "cached": 9}


async def test_followers_outwait_a_short_stall_of_the_cache(cached, cache_redis, fake):
    service = cached(MCP_WORKERS=1)
    leader = start(Client(service.url).search("mock-hold"))
    await until(lambda: fake.ask()["held"])
    followers = await follow(service, cache_redis, 10, "mock-hold")
    cache_redis.freeze()
    await until(lambda: service.events("redis_error"))
    cache_redis.thaw()
    await polled(cache_redis, 100)
    assert outcomes(await finish(fake, leader + followers)) == {"ok": 1, "cached": 10}
    assert fake.ask()["requests"] == 1


async def test_followers_go_on_alone_when_the_cache_goes(cached, cache_redis, fake):
    service = cached()
    leader = start(Client(service.url).search("mock-hold"))
    await until(lambda: fake.ask()["held"])
    followers = await follow(service, cache_redis, 3, "mock-hold")
    cache_redis.stop()
    await until(lambda: fake.ask()["held"] == 4)
    assert outcomes(await finish(fake, leader + followers)) == {"ok": 4}


async def test_nobody_waits_on_another_profiles_cap_and_the_call_is_paid_once(cached, cache_redis, fake):
    service = cached(profiles("bob", alice={"max_concurrency": 1}), MCP_CACHE_SCOPE="shared")
    blocker = held_searches(service, 1)
    await until(lambda: fake.ask()["held"])
    capped = start(Client(service.url).search("same"))
    await until(service.waiting)
    capped += await follow(service, cache_redis, 2, "same")
    assert outcomes(await asyncio.gather(*(Client(service.url, "bob").search("same") for _ in range(3)))) == {
        "ok": 1,
        "cached": 2,
    }
    assert outcomes(await finish(fake, blocker + capped)) == {"ok": 1, "cached": 3}
    assert service.ledger() == {"billed": 2, "cached": 5, "cost": 10000, "saved": 25000}


async def test_profiles_that_are_admitted_together_send_one_request(cached_cluster, fake):
    service = cached_cluster(MCP_CACHE_SCOPE="shared")
    clients = [Client(service.url, name) for name in ("alice", "bob", "carol")] * 4
    for number in range(10):
        answers = await asyncio.gather(*(client.search(f"{number} mock-delay=0.02") for client in clients))
        assert outcomes(answers) == {"ok": 1, "cached": 11}
    assert fake.ask()["requests"] == 10


async def test_a_leader_that_lost_its_lock_neither_sends_nor_touches_its_successors(cache_redis):
    async with PipelinedConnection(client_for(cache_redis.url), 30) as connection:
        for backend in (RedisBackend(connection), MemoryBackend()):
            stalled, successor = SingleFlight(backend, "key", 45), SingleFlight(backend, "key", 45)
            assert await stalled.try_to_lead()
            await backend.delete("key:leader")
            assert await successor.try_to_lead()
            lock = await backend.get("key:leader")
            assert not await stalled.mark_sent()
            await stalled.finish()
            assert await backend.get("key:leader") == lock
            await successor.finish()
            assert await backend.get("key:leader") == [None]


async def test_a_wall_is_billed_and_shared_in_flight_but_not_kept(cached, cache_redis, fake):
    service = cached()
    client, page = Client(service.url), {"url": "https://docs.example.com/widgets/2"}
    wall = '{"title": "", "content": "Verify you are human."}'
    fake.ask("set", script="mock-raw=wall mock-hold", raw={"wall": wall})
    calls = start(*(client.call("fetch", page) for _ in range(4)))
    await until(lambda: fake.ask()["held"] and service.redis.zcard(f"{service.base}window:alice") == 4)
    await polled(cache_redis, 30)
    answers = await finish(fake, calls)
    answers += await finish(fake, start(client.call("fetch", page)))
    assert {(answer.outcome, answer.is_error) for answer in answers} == {("page_wall", False)}
    assert all(re.search(r"(?s)seems to be a captcha.*Verify you are human", answer.text) for answer in answers)
    assert service.usage()[0]["outcomes"] == {"page_wall": 2, "cached": 3}

    fake.ask("set", script="")
    await client.search(need_content=True)
    fake.ask("set", script="mock-raw=wall")
    assert (await client.call("fetch", page)).outcome == "rescued"
    assert service.ledger()["billed"] == 4
