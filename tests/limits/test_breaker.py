"""The circuit breaker."""

import asyncio

import pytest

from tests.support.accounts import finish
from tests.support.client import Client, outcomes, start
from tests.support.metrics import Metrics
from tests.support.waiting import free_port, until

pytestmark = pytest.mark.anyio


@pytest.fixture
def touchy(app, redis_url):
    return lambda **settings: app(**{"REDIS_URL": redis_url, "MCP_BREAKER_FAILURES": 2} | settings)


def end_the_pause(service, tool="search"):
    service.redis.hset(f"{service.base}breaker:{tool}", "until", 0)


async def test_an_outage_costs_few_calls_is_reported_and_ends_by_itself(serve, fake, redis_url):
    service = serve(REDIS_URL=redis_url, MCP_WORKERS=3, MCP_LOG="errors", MCP_METRICS_TOKEN="m", MCP_QUEUE_SECONDS=60)
    client = Client(service.url)
    fake.ask("set", script="mock-drop")
    answers = await asyncio.gather(*(client.search(f"query {number}") for number in range(300)))
    sent = fake.ask()["requests"]
    assert 10 <= sent <= 25
    assert outcomes(answers) == {"upstream_malformed": sent, "breaker_open": 300 - sent}
    assert service.ledger() == {"unknown": sent, "cost": 5000 * sent}
    refusal = next(answer for answer in answers if answer.outcome == "breaker_open")
    assert f"Try again in {refusal.headers['retry-after']} s" in refusal.text
    assert "circuit breaker for search is open" in service.command("doctor", "--quiet").stdout
    metrics = Metrics(service)
    assert [metrics("breaker_open", tool=tool) for tool in ("search", "fetch")] == [1, 0]
    assert metrics("breaker_openings_total") == 1

    fake.ask("set", script="")
    assert (await client.fetch()).outcome == "ok"
    while (answer := await client.search()).outcome == "breaker_open":
        await asyncio.sleep(int(answer.headers["retry-after"]))
    assert answer.outcome == "ok"
    assert [len(service.events(name)) for name in ("breaker_opened", "breaker_closed")] == [1, 1]
    assert service.events("upstream_fault")


async def test_nothing_that_a_page_can_provoke_pauses_anything(touchy, fake):
    client = Client(touchy(DEEPSEEK_MAX_RESPONSE_BYTES=50000).url)
    fake.ask("set", raw={"html": "<html>No</html>"})
    scripts = ["mock-status=500", "mock-status=504"] * 20
    scripts += [f"mock-status={status},mock-raw=html" for status in (403, 404, 500, 504)] + ["mock-pad=60000"] * 3
    assert "breaker_open" not in outcomes([await client.fetch(script) for script in scripts])
    assert outcomes([await client.search("mock-status=403 mock-raw=html") for _ in range(3)]) == {"upstream_blocked": 3}
    assert fake.ask()["requests"] == 50


async def test_a_time_out_counts_for_a_search_but_not_for_a_page(touchy):
    client = Client(touchy(DEEPSEEK_READ_TIMEOUT=0.1).url)
    assert [(await client.fetch("mock-hold")).outcome for _ in range(3)] == ["page_timeout"] * 3
    assert [(await client.search("mock-hold")).outcome for _ in range(3)][1:] == ["upstream_timeout", "breaker_open"]


@pytest.mark.parametrize(("failures", "third"), [(2, "breaker_open"), (0, "upstream_unreachable")])
async def test_no_connection_counts_unless_the_breaker_is_off(touchy, failures, third):
    client = Client(touchy(DEEPSEEK_BASE_URL=f"http://127.0.0.1:{free_port()}", MCP_BREAKER_FAILURES=failures).url)
    assert [(await client.fetch()).outcome for _ in range(3)][2] == third


async def test_one_probe_at_a_time_and_any_good_reply_closes_it(touchy, fake, redis_url):
    service = touchy(MCP_CACHE_SECONDS=60, MCP_CACHE_REDIS_URL=f"{redis_url}?db=1")
    client, key = Client(service.url), f"{service.base}breaker:search"
    fake.ask("set", raw={"html": "<html>No</html>"})
    for query in ("cached", "mock-status=500", "mock-status=429", "mock-status=503", "mock-status=500"):
        assert (await client.search(query)).outcome != "breaker_open"
    assert (await client.search("cached")).outcome == "cached"

    pauses = []
    for _ in range(5):
        end_the_pause(service)
        assert (await client.search("mock-status=500")).outcome == "upstream_failed"
        pauses.append(int(service.redis.hget(key, "pause")))
    assert pauses == [4000, 8000, 16000, 30000, 30000]

    end_the_pause(service)
    no_verdict = start(client.search("mock-hold mock-status=403 mock-raw=html"))
    await until(lambda: fake.ask()["held"])
    assert (await client.search()).outcome == "breaker_open"
    await finish(fake, no_verdict)
    assert service.redis.exists(key)
    assert (await client.search("mock-status=402")).outcome == "no_balance"
    assert not service.redis.exists(key)
