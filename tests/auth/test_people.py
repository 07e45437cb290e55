"""Pausing, removing and grouping profiles, and what a member can see."""

import asyncio
import json
from datetime import timedelta

import pytest

from deepseek_search_mcp.config.settings import Settings
from tests.support.accounts import finish, held_searches
from tests.support.client import Client, outcomes
from tests.support.metrics import Metrics
from tests.support.service import command, profiles, token
from tests.support.spending import spend_all
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


def printed(service, *arguments):
    done = service.command(*arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done.stdout


async def test_a_paused_profile_keeps_its_token_and_its_waiting_calls_are_never_sent(app, fake, redis_url):
    service = app(REDIS_URL=redis_url, MCP_MAX_CONCURRENCY=1, MCP_TAVILY_API="true")
    client, calls = Client(service.url), held_searches(service, 2)
    await until(lambda: service.waiting() and fake.ask()["held"])
    printed(service, "token", "pause", "alice")
    assert outcomes(await finish(fake, calls)) == {"ok": 1, "paused": 1}
    refused = await client.fetch()
    assert (refused.is_error, "paused" in refused.text, (await client.ping()).status) == (True, True, 200)
    assert (await Client(f"{service.url}/extract").send({"urls": "https://example.com/"})).status == 403
    assert [each["state"] for each in printed(service, "token", "list", "--json")] == ["paused", "active", "active"]
    printed(service, "token", "resume", "alice")
    assert ((await client.search()).outcome, "paused" in service.tokens_file.read_text()) == ("ok", False)
    printed(service, "token", "remove", "alice")
    assert ((await client.ping()).status, service.usage()[0]["billed"], fake.ask()["requests"]) == (401, 2, 2)


async def test_the_default_budget_binds_each_profile_without_its_own(app):
    service = app(profiles("alice", "bob", carol={"daily_budget": 0.015}), MCP_PROFILE_DAILY_BUDGET=0.005)
    assert "without a daily budget has CNY 0.005" in service.command("token", "list").stderr
    for name, served in ("alice", 1), ("bob", 1), ("carol", 3):
        answers = [await Client(service.url, name).search() for _ in range(4)]
        assert outcomes(answers) == {"ok": served, "profile_budget": 4 - served}


async def test_a_groups_budget_for_30_calls_buys_exactly_30(cluster, fake):
    tokens = profiles("carol", alice={"group": "sales"}, bob={"group": "sales"})
    service = cluster(tokens, MCP_METRICS_TOKEN="m")
    printed(service, "group", "set", "sales", "--monthly-budget", "0.15")
    refusal = await spend_all([Client(service.url), Client(service.url, "bob")])
    assert (refusal.outcome, "group's monthly budget" in refusal.text, fake.ask()["billed"]) == (
        "group_budget",
        True,
        30,
    )
    assert (await Client(service.url, "carol").search()).outcome == "ok"
    metrics = Metrics(service)
    assert [metrics(name, scope="group", group="sales") for name in ("monthly_budget", "monthly_budget_left")] == [
        0.15,
        0,
    ]
    assert ["sales", "monthly", "0.00", "0.15"] in [line.split() for line in printed(service, "usage").splitlines()]
    assert "Group sales has spent its monthly budget" in service.command("doctor").stdout


async def test_spend_stays_with_the_group_that_it_was_charged_to(app, fake, redis_url):
    service = app(profiles("bob", alice={"group": "old"}), REDIS_URL=redis_url)
    await Client(service.url).search()
    running = asyncio.gather(
        Client(service.url).search("mock-hold"), Client(service.url).fetch("mock-hold,mock-status=404")
    )
    await until(lambda: fake.ask()["held"] == 2)
    printed(service, "token", "set", "alice", "--group", "2027")
    await finish(fake, [running])
    await Client(service.url).search()
    await Client(service.url, "bob").search()
    groups = printed(service, "usage", "--by", "group", "--json")["groups"]
    assert [(each["group"], each["calls"], each["cost"]) for each in groups] == [
        ("2027", 1, "0.005"),
        ("old", 3, "0.01"),
        (None, 1, "0.005"),
    ]
    assert printed(service, "usage", "--by", "group", "--csv").splitlines()[1] == "'2027,1,0.005,0.00,0.25,,CNY"
    assert printed(service, "usage", "--by", "profile", "--csv").splitlines()[1].startswith("alice,4,0.015,")


def test_groups_are_in_the_file_only_while_one_has_a_budget(app):
    service = app()
    printed(service, "token", "set", "bob", "--group", "Sales")
    assert "Sales exists" in service.command("group", "set", "sales", "--daily-budget", "2").stderr
    assert [tuple(each.values()) for each in printed(service, "group", "list", "--json")] == [
        ("Sales", 1, None, None),
        ("sales", 0, "2.00", None),
    ]
    assert service.command("group", "set", "sales", "--daily-budget", "-1").returncode == 2
    printed(service, "group", "set", "sales", "--daily-budget", "none")
    assert list(json.loads(service.tokens_file.read_text())) == ["alice", "bob", "carol"]


async def test_a_new_person_gets_one_message_and_a_similar_name_a_warning(app):
    service = app(MCP_PUBLIC_URL="https://mcp.example.com/deepseek")
    done = service.command("token", "add", "Alice", "--client", "gemini")
    secret = done.stdout.split("\n\n")[1]
    assert all(words in done.stdout for words in (f"Bearer {secret}", "mcp.example.com", "~/.gemini/settings.json"))
    assert ("alice exists" in done.stderr, (await Client(service.url, secret=secret).ping()).status) == (True, 200)
    assert "mcp.example.com" in printed(service, "client-config", "codex", "--profile", "bob")
    assert service.command("token", "add", "dana", "--client", "gemini", MCP_PUBLIC_URL="").returncode == 2
    assert "dana" not in service.tokens_file.read_text()


async def test_status_shows_the_present_with_no_query(app, fake, own_redis):
    service = app(profiles("alice", bob={"daily_budget": 0.01}), REDIS_URL=own_redis.url, MCP_MAX_CONCURRENCY=1)
    for query in ("zqmarker", "zqmarker", "zqmarker", " "):
        await Client(service.url, "bob").search(query)
    calls = held_searches(service, 3)
    await until(lambda: service.waiting() == 2 and fake.ask()["held"])
    status, lines = printed(service, "status", "--json"), printed(service, "status").splitlines()
    assert (status["slots_in_use"], status["waiting"], status["breakers"]["search"]) == (1, 2, "closed")
    assert [(each["name"], each["left"]) for each in status["budgets"]] == [("bob", "0.00")]
    assert [line.split() for line in lines[-2:]] == [["bob", "2", "2", "0"], ["alice", "0", "0", "3"]]
    await finish(fake, calls)
    assert "zqmarker" not in str([own_redis.client.hgetall(key) for key in own_redis.client.keys("*recent*")])


async def test_a_member_reads_their_own_usage_for_free(app, fake, service):
    tokens = profiles(alice={"group": "lab", "daily_budget": 1, "note": "zqmarker"}, bob={"group": "lab"})
    served = app(
        tokens | {"@groups": {"lab": {"monthly_budget": 2}}}, MCP_USAGE_API="true", MCP_HANDSHAKES_PER_MINUTE=2
    )
    for name, query in ("alice", "a"), ("alice", "mock-empty"), ("bob", "b"):
        await Client(served.url, name).search(query)
    client = Client(f"{served.url}/usage")
    answer = await client.send(method="GET")
    assert (answer.json["profile"], answer.json["month"]) == ("alice", {"calls": 2, "cost": "0.005"})
    assert [(each["scope"], each["left"]) for each in answer.json["budgets"]] == [
        ("group", "1.99"),
        ("profile", "0.995"),
    ]
    assert (b"bob" in answer.body, b"zqmarker" in answer.body, fake.ask()["requests"]) == (False, False, 3)

    def ask(url):
        return command("usage", "--url", url, env={"MCP_TOKEN": token("alice")})

    assert "Today: 2 calls, CNY 0.005." in ask(served.url).stdout
    assert [(await client.send(method=method)).status for method in ("GET", "POST")] == [429, 405]
    assert (await client.send(headers={"Authorization": None}, method="GET")).status == 401
    assert "MCP_USAGE_API" in ask(service.url).stderr


async def test_the_server_records_this_months_budgets(app, redis_url):
    service = app(profiles("alice", bob={"monthly_budget": 2}), REDIS_URL=redis_url, MCP_PROFILE_MONTHLY_BUDGET=1)
    key = f"{service.base}budgets:{Settings.load(service.env).today():%Y-%m}"
    await until(lambda: service.redis.hgetall(key) == {"profile alice": "CNY 1000000", "profile bob": "CNY 2000000"})
    printed(service, "token", "set", "bob", "--monthly-budget", "3")
    await until(lambda: service.redis.hget(key, "profile bob") == "CNY 3000000")


async def test_the_forecast_counts_from_the_first_day_of_use(app, redis_url):
    service = app(REDIS_URL=redis_url, DEEPSEEK_PRICE_PER_1000=1000)
    today = Settings.load(service.env).today()
    await Client(service.url).search()
    days_left = sum((today + timedelta(days=number)).month == today.month for number in range(31))
    assert float(printed(service, "usage", "--month", f"{today:%Y-%m}", "--json")["forecast"]) == days_left
