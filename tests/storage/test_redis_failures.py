"""Redis fails in each way. No call is sent unchecked or twice, and the ledger comes out right."""

import asyncio
import signal
from urllib.parse import urlsplit

import pytest

from tests.support.accounts import assert_settled, finish, held_searches
from tests.support.client import Client, message, outcomes
from tests.support.lossy_proxy import LossyProxy
from tests.support.redis_server import RedisServer
from tests.support.spending import crowd, spend_all
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


@pytest.fixture
def one_worker(own_redis, app):
    return lambda **settings: app(**{"REDIS_URL": own_redis.url, "MCP_QUEUE_SECONDS": 60} | settings)


async def eight_running_and_four_waiting(service, fake):
    running = held_searches(service, 8)
    await until(lambda: fake.ask()["held"] == 8)
    waiting = held_searches(service, 4, "bob")
    await until(lambda: service.waiting() == 4)
    return running, waiting


async def assert_refusing(service):
    client = Client(service.url, "carol")
    refused = await asyncio.gather(client.search("refused"), client.fetch("refused"))
    assert {(answer.outcome, answer.is_error) for answer in refused} == {("redis_down", True)}
    assert (await client.ping()).json["result"] == {}
    assert len((await client.send(message("tools/list"))).json["result"]["tools"]) == 2
    assert [service.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]


@pytest.mark.parametrize("fault", ["frozen", "stopped", "killed"])
async def test_while_redis_is_away_calls_are_refused_and_paid_results_delivered(cluster, own_redis, fake, fault):
    service = cluster()
    running, waiting = await eight_running_and_four_waiting(service, fake)
    if fault == "frozen":
        own_redis.freeze()
    else:
        own_redis.stop(signal.SIGTERM if fault == "stopped" else signal.SIGKILL)
    assert outcomes(await asyncio.gather(*waiting)) == {"redis_down": 4}
    await assert_refusing(service)
    assert outcomes(await finish(fake, running)) == {"ok": 8}

    own_redis.thaw() if fault == "frozen" else own_redis.start()
    assert (await Client(service.url).search("again")).outcome == "ok"
    await assert_settled(service, fake, 9, billed=9)
    assert service.events("redis_error")


async def test_the_service_starts_while_redis_is_down(one_worker, own_redis, fake):
    own_redis.stop()
    service = one_worker()
    await assert_refusing(service)
    own_redis.start()
    assert (await Client(service.url).search()).outcome == "ok"
    await assert_settled(service, fake, 1, billed=1)


async def test_the_budget_is_exact_across_a_restart_under_load(cluster, own_redis, fake):
    service = cluster(MCP_DAILY_BUDGET="0.25")
    clients = [Client(service.url)]
    first = asyncio.ensure_future(crowd(clients))
    await until(lambda: fake.ask()["billed"] >= 10)
    own_redis.stop(signal.SIGKILL)
    await first
    own_redis.start()
    await until(lambda: "unknown" not in service.ledger())
    assert (await spend_all(clients)).outcome == "service_budget"
    assert fake.ask()["billed"] == service.ledger()["billed"] == 50


async def test_an_emptied_redis_gets_its_leases_and_its_queue_back(cluster, own_redis, fake):
    service = cluster()
    running, waiting = await eight_running_and_four_waiting(service, fake)
    own_redis.client.flushall()
    await until(lambda: service.slots() >= 8 and service.slots() + service.waiting() == 12)
    assert outcomes(await finish(fake, running + waiting)) == {"ok": 12}
    await assert_settled(service, fake, 12, billed=4)  # the four that were sent since


async def test_a_full_redis_refuses_new_calls_and_finishes_the_others(one_worker, own_redis, fake):
    service = one_worker()
    running, waiting = await eight_running_and_four_waiting(service, fake)
    own_redis.client.config_set("maxmemory", 1)
    await assert_refusing(service)
    served = outcomes(await finish(fake, running + waiting))
    assert served["ok"] >= 8
    assert served["ok"] + served["redis_down"] == 12
    await assert_settled(service, fake, served["ok"], billed=served["ok"])
    own_redis.client.config_set("maxmemory", 0)
    assert (await Client(service.url).search()).outcome == "ok"


async def test_flushed_scripts_are_loaded_again(one_worker, own_redis, fake):
    service = one_worker()
    running, waiting = await eight_running_and_four_waiting(service, fake)
    own_redis.client.script_flush()
    assert outcomes(await finish(fake, running + waiting)) == {"ok": 12}
    await assert_settled(service, fake, 12, billed=12)


async def test_lost_replies_and_lost_wake_ups(cluster, own_redis, fake):
    async with LossyProxy(own_redis) as proxy:
        service = await asyncio.to_thread(cluster, REDIS_URL=proxy.url)
        service.redis.close()
        service.redis, client = own_redis.client, Client(service.url)
        assert (await client.search("loads the scripts")).outcome == "ok"

        proxy.lose_reply_to = b"CNY"  # an admission
        assert (await client.search("never sent")).outcome == "redis_down"
        await assert_settled(service, fake, 1, billed=1, free=1)

        proxy.lose_reply_to = b"no_hits"  # a settle with a refund
        assert (await client.search("mock-empty")).outcome == "no_hits"
        assert proxy.lose_reply_to is None
        await until(lambda: own_redis.client.info("commandstats")["cmdstat_evalsha"]["calls"] >= 10)
        await assert_settled(service, fake, 2, billed=1, free=2)

        proxy.lose_wake_ups = True
        running, waiting = await eight_running_and_four_waiting(service, fake)
        assert outcomes(await finish(fake, running + waiting)) == {"ok": 12}
        await assert_settled(service, fake, 14, billed=13, free=2)


async def test_an_uncontended_call_takes_three_round_trips(one_worker, own_redis):
    client = Client(one_worker(MCP_WORKERS=1, MCP_DAILY_BUDGET=1, DEEPSEEK_SEARCH_QPS=0).url)
    await client.search()
    own_redis.client.config_resetstat()
    for _ in range(10):
        await client.search()
    stats = own_redis.client.info("commandstats")
    assert stats["cmdstat_evalsha"]["calls"] == 30
    assert "cmdstat_eval" not in stats


async def test_after_a_failover_a_worker_finds_the_new_primary(one_worker, own_redis):
    with RedisServer() as successor:
        successor.client.config_set("requirepass", urlsplit(own_redis.url).password)
        async with LossyProxy(own_redis) as proxy:
            service = await asyncio.to_thread(one_worker, REDIS_URL=proxy.url, MCP_WORKERS=1)
            assert (await Client(service.url).search()).outcome == "ok"
            own_redis.client.replicaof("127.0.0.1", successor.port)
            proxy.redis_port = successor.port
            assert [(await Client(service.url).search()).outcome for _ in range(2)] == ["redis_down", "ok"]
