"""Budgets, the ledger and `usage`."""

import asyncio
import csv
import io
import json
from datetime import datetime

import pytest

from deepseek_search_mcp.core.errors import ServiceError
from deepseek_search_mcp.core.outcomes import Outcome
from tests.support.admissions import lease, three_workers
from tests.support.client import Client, outcomes
from tests.support.service import command, profiles, token
from tests.support.spending import spend_all

pytestmark = pytest.mark.anyio
ROOMY = {"MCP_WORKERS": 3, "MCP_MAX_CONCURRENCY": 32, "DEEPSEEK_SEARCH_QPS": 0, "DEEPSEEK_FETCH_QPS": 0}


async def test_the_service_budget_is_exact(serve, fake, redis_url):
    service = serve(REDIS_URL=redis_url, MCP_DAILY_BUDGET="0.25", **ROOMY)
    refusal = await spend_all([Client(service.url, name) for name in ("alice", "bob", "carol")])
    assert (refusal.outcome, refusal.is_error) == ("service_budget", True)
    assert "service's daily budget of CNY 0.25 is spent. It renews at 00:00 on 20" in refusal.text
    seen = fake.ask()
    assert seen["billed"] == 50
    assert service.ledger() == {"billed": 50, "free": seen["requests"] - 50, "cost": 250000}


async def test_a_profile_budget_is_exact_and_its_own(serve, fake, redis_url):
    service = serve(profiles("bob", alice={"daily_budget": 0.25}), REDIS_URL=redis_url, MCP_DAILY_BUDGET=9, **ROOMY)
    assert (await spend_all([Client(service.url)])).outcome == "profile_budget"
    assert fake.ask()["billed"] == 50
    assert (await Client(service.url, "bob").search()).outcome == "ok"


async def test_a_budget_of_zero_allows_nothing(app, fake):
    assert (await Client(app(MCP_DAILY_BUDGET=0).url).fetch()).outcome == "service_budget"
    assert fake.ask()["requests"] == 0


async def test_calls_that_straddle_midnight_are_settled_on_the_day_that_admitted_them(redis_url):
    settings = {"MCP_DAILY_BUDGET": "0.25", "MCP_MAX_CONCURRENCY": "40", "DEEPSEEK_SEARCH_QPS": "0"}
    now = datetime.fromisoformat("2027-03-01T23:59:59+08:00").timestamp()
    past_midnight, admitted = asyncio.Event(), asyncio.Semaphore(0)

    async def call(admission, fails):
        try:
            async with lease(admission) as granted:
                granted.mark_sent()
                admitted.release()
                await past_midnight.wait()
                if fails:
                    raise ServiceError(Outcome.NO_HITS)
        except ServiceError as stop:
            return stop

    async with three_workers(redis_url, lambda: now, **settings) as (workers, store, ledger):
        before = [asyncio.create_task(call(workers[n % 3], fails=n < 15)) for n in range(40)]
        for _ in before:
            await admitted.acquire()
        queued = [asyncio.create_task(call(workers[n % 3], fails=n % 2)) for n in range(200)]
        while (await store.load()).waiting < 200:
            await asyncio.sleep(0.01)
        now += 2
        past_midnight.set()
        await asyncio.gather(*before, *queued)
        while not (refusal := await call(workers[0], fails=False)):
            pass
        first, second = await ledger.read(2)

    assert (str(first.day), list(first.by_billing.values()), first.cost) == ("2027-03-01", [25, 0, 15, 0], 125000)
    assert (str(second.day), second.billed, second.cost) == ("2027-03-02", 50, 250000)
    assert refusal.text.endswith("It renews at 00:00 on 2027-03-03 (Asia/Shanghai).")


async def test_usage_as_table_json_and_csv(app, redis_url):
    names = ["-1-2", "007", "TRUE", "mar-1", "mary", "张三"]
    tokens = {name: token(f"p{n}") for n, name in enumerate(names)} | profiles(alice={"daily_budget": 2.5})
    prices = {"DEEPSEEK_PRICE_PER_1000": "0.75", "DEEPSEEK_CURRENCY": "usd", "MCP_DAILY_BUDGET": 10}
    service = app(tokens, REDIS_URL=redis_url, MCP_WORKERS=1, **prices)
    alice = Client(service.url)
    answers = [await alice.search(script) for script in ("a", "b", "mock-empty", "mock-cut")]
    answers += [await Client(service.url, f"p{n}").fetch() for n in range(len(names))]
    assert outcomes(answers)["ok"] == 8

    document = json.loads(service.command("usage", "--json").stdout)
    (row,) = (row for row in document["rows"] if row["profile"] == "alice")
    assert row == {
        "day": row["day"],
        "profile": "alice",
        "tool": "search",
        "billed": 2,
        "unknown": 1,
        "free": 1,
        "cached": 0,
        "cost": "0.00225",
        "saved": "0.00",
        "currency": "USD",
        "outcomes": {"ok": 2, "no_hits": 1, "upstream_malformed": 1},
    }
    assert [(budget["profile"], budget["left"]) for budget in document["budgets"]] == [
        (None, "9.99325"),
        ("alice", "2.49775"),
    ]
    assert service.redis.ttl(f"{service.base}usage:{row['day']}") > 399 * 86400

    sheet = service.command("usage", "--csv", "--days", "400").stdout
    assert sheet.startswith("\ufeffday,")
    cells = [line["profile"] for line in csv.DictReader(io.StringIO(sheet[1:]))]
    assert cells == ["'-1-2", "'007", "'TRUE", "alice", "'mar-1", "mary", "张三"]

    table = [line.split() for line in service.command("usage").stdout.splitlines()]
    assert ["alice", "2", "1", "1", "0", "USD", "0.00225", "USD", "0.00", "2.49775", "of", "2.50"] in table
    assert ["(all)", "8", "1", "1", "0", "USD", "0.00675", "USD", "0.00", "9.99325", "of", "10.00"] in table


def test_usage_without_redis_says_why():
    done = command("usage")
    assert done.returncode == 2
    assert done.stderr.startswith("REDIS_URL: not set. Without Redis")


async def test_a_budget_holds_when_the_http_clients_hook_is_silent(app, fake, monkeypatch):
    monkeypatch.delattr("deepseek_search_mcp.deepseek.transport._WatchedBody.write_with_length")
    client = Client(app(MCP_DAILY_BUDGET=0.05).url)
    found = outcomes([await client.search(script) for script in ["mock-drop", "mock-empty", *["q"] * 20]])
    assert found == {"upstream_malformed": 1, "no_hits": 1, "ok": 9, "service_budget": 11}
    assert fake.ask()["billed"] == 10
