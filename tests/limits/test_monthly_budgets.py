"""Monthly budgets, the line that warns of a low budget, and the month's statement."""

import asyncio
import json
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from deepseek_search_mcp.core.errors import ServiceError
from deepseek_search_mcp.core.outcomes import Outcome
from tests.support.admissions import lease, three_workers
from tests.support.client import Client, outcomes
from tests.support.service import NEAR_NOON, profiles
from tests.support.spending import spend_all

pytestmark = pytest.mark.anyio


def record_as_the_first_release_did(service, day, profile, calls):
    account, key = f"{profile} search CNY", f"{service.base}usage:{day}"
    for field, amount in ((f"{account} billed ok", calls), (f"{account} cost", 5000 * calls), ("CNY", 5000 * calls)):
        service.redis.hincrby(key, field, amount)
    service.redis.expire(key, 600)


async def test_monthly_budgets_buy_exactly_their_calls(serve, fake, redis_url):
    roomy = {"MCP_WORKERS": 3, "MCP_MAX_CONCURRENCY": 32, "DEEPSEEK_SEARCH_QPS": 0, "MCP_BREAKER_FAILURES": 0}
    service = serve(
        profiles("bob", alice={"monthly_budget": 0.05}), REDIS_URL=redis_url, MCP_MONTHLY_BUDGET=0.5, **roomy
    )
    alice, bob = Client(service.url), Client(service.url, "bob")
    assert outcomes(await asyncio.gather(*(alice.search() for _ in range(40)))) == {"ok": 10, "profile_budget": 30}
    refusal = await spend_all([bob])
    assert "service's monthly budget of CNY 0.50 is spent. It renews at 00:00 on 20" in refusal.text
    assert fake.ask()["billed"] == service.ledger()["billed"] == 100


async def test_a_refund_across_the_turn_of_the_month_goes_to_the_old_month(redis_url):
    now = datetime.fromisoformat("2027-12-31T23:59:59+08:00").timestamp()

    async def call(admission, then=lambda: None):
        try:
            async with lease(admission) as granted:
                granted.mark_sent()
                then()
        except ServiceError as error:
            return error.text

    def fail_next_year():
        nonlocal now
        now += 2
        raise ServiceError(Outcome.NO_HITS)

    async with three_workers(redis_url, lambda: now, MCP_MONTHLY_BUDGET="0.01") as (workers, _, ledger):
        await call(workers[0])
        await call(workers[1], fail_next_year)
        *served, refusal = [await call(worker) for worker in workers]
        assert (served, refusal.split(" on ")[1]) == ([None, None], "2028-02-01 (Asia/Shanghai).")
        assert [row.cost for row in await ledger.read(2)] == [5000, 10000]


async def test_a_budget_set_in_mid_month_counts_earlier_days_and_warns_from_80_percent(app, redis_url):
    cache = {"MCP_CACHE_SECONDS": 60, "MCP_CACHE_REDIS_URL": f"{redis_url}?db=1"}
    service = app(profiles(alice={"monthly_budget": 0.05}), REDIS_URL=redis_url, MCP_DAILY_BUDGET=1, **cache)
    today = datetime.now(ZoneInfo(NEAR_NOON)).date()
    record_as_the_first_release_did(service, today.replace(day=1 if today.day > 1 else 2), "alice", 6)
    client = Client(service.url)
    assert "budget" not in (await client.search("seventh")).text
    assert "budget" not in (await client.search("mock-empty")).text
    answers = [await client.fetch(max_chars=500) for _ in range(2)]
    assert [answer.outcome for answer in answers] == ["ok", "cached"]
    for answer in answers:
        assert "[CNY 0.01 (2 calls) left of your monthly budget.]" in answer.text
        assert re.search(r"offset=\d+$", answer.text)
    assert [(await client.search(query)).outcome for query in "abc"] == ["ok", "ok", "profile_budget"]
    assert "Budget left this month" in service.command("usage").stdout
    assert "month will cost about" in service.command("usage", "--month", f"{today:%Y-%m}").stdout


def test_the_statement(app, redis_url):
    service = app(profiles("alice", bob={"monthly_budget": 2}), REDIS_URL=redis_url, MCP_MONTHLY_BUDGET=8)
    for day, profile, calls in (
        ("02-01", "alice", 200),
        ("02-29", "alice", 100),
        ("02-29", "bob", 100),
        ("03-01", "bob", 9),
    ):
        record_as_the_first_release_did(service, f"2024-{day}", profile, calls)
    unrecorded = json.loads(service.command("usage", "--month", "2024-02", "--json").stdout)
    assert [each["budget"] for each in (unrecorded, *unrecorded["profiles"])] == [None] * 3
    service.redis.hset(
        f"{service.base}budgets:2024-02", mapping={"service ": "CNY 8000000", "profile bob": "CNY 2000000"}
    )
    text = service.command("usage", "--month", "2024-02", MCP_MONTHLY_BUDGET="99").stdout
    lines = [line.split() for line in text.splitlines()]
    assert ["bob", "100", "CNY", "0.50", "CNY", "0.00", "25%", "2.00"] in lines
    assert "Total: CNY 2.00 of a budget of CNY 8.00 (25%)." in text
    assert (lines[-29], lines[-2]) == (["2024-02-01", "1.00", "█" * 40], ["2024-02-28", "0.00"])
    document = json.loads(service.command("usage", "--month", "2024-02", "--json").stdout)
    assert (document["cost"], document["forecast"], len(document["days"]), len(document["rows"])) == (
        "2.00",
        None,
        29,
        3,
    )
    assert [(each["profile"], each["share"]) for each in document["profiles"]] == [("alice", 0.75), ("bob", 0.25)]
    assert len(service.command("usage", "--month", "2024-02", "--csv").stdout.splitlines()) == 4
    assert service.command("usage", "--month", "2024-13").returncode == 2
