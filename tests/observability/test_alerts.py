import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from deepseek_search_mcp.auth.profiles import digest
from deepseek_search_mcp.fake import API_KEY
from deepseek_search_mcp.observability import alerts
from tests.support.accounts import finish
from tests.support.client import Client, outcomes, start
from tests.support.receiver import Receiver
from tests.support.service import profiles, token
from tests.support.waiting import free_port, until

pytestmark = pytest.mark.anyio
MARK = "zqmarker"


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(alerts, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(alerts, "OUTAGE_SECONDS", 0.5)


@pytest.fixture
def rounds(monkeypatch):
    """Waits until each of that many workers in this process has begun two more rounds of its checks."""
    seen, real = Counter(), alerts.Alerts._check_redis

    async def counted(self):
        seen[self] += 1
        return await real(self)

    async def wait(workers=1):
        seen.clear()
        await until(lambda: len(seen) == workers and min(seen.values()) > 2)

    monkeypatch.setattr(alerts.Alerts, "_check_redis", counted)
    return wait


def expiring(name, days):
    return {"sha256": digest(token(name)), "expires": (datetime.now(UTC) + timedelta(days=days)).isoformat()}


async def test_three_workers_send_each_alert_once_and_none_holds_a_marker(receiver, cluster, fake, tmp_path):
    (key_file := tmp_path / "key").write_text(API_KEY)
    tokens = profiles("bob", alice={"monthly_budget": 0.05}) | {
        "soon": {"tokens": [expiring("soon", 6.9)]},
        "later": {"tokens": [expiring("later", 7.1)]},
        "rotated": {"tokens": [expiring("old", 1), token("new")]},
    }
    settings = {"MCP_DAILY_BUDGET": 0.1, "MCP_LOW_BALANCE": 50, "DEEPSEEK_API_KEY_FILE": key_file}
    service = cluster(tokens, MCP_NOTIFY_URLS=receiver.url, **settings)
    workers = await until(lambda: len(service.workers) == 3 and service.workers)
    for profile, script in (("alice", "mock-status=401"), ("alice", "mock-status=402"), ("alice", ""), ("bob", "")):
        for worker in workers:
            with service.only(worker):
                for _ in range(4):
                    await Client(service.url, profile).search(f"{MARK} {script} mock-echo")
    service.tokens_file.write_text(f'{{"{MARK}": 1}}')
    key_file.write_text(f"{MARK} {MARK}")
    expected = [
        *(
            f"the {name} {state}"
            for name in ("daily budget of the service", "monthly budget of profile alice")
            for state in ("has reached 80%", "is spent (100%)")
        ),
        *("the API key is refused", "no balance", "low balance", "the token of profile soon expires soon"),
        *("the tokens file is invalid", "the key file is invalid"),
    ]
    await until(lambda: len(service.events("secret_file_invalid")) == 6 and len(receiver.messages) >= len(expected))

    def breaker_reads():
        return service.redis.info("commandstats")["cmdstat_hgetall"]["calls"]

    before = breaker_reads()  # Each round of each worker reads both breakers. A second copy would come in two rounds.
    await until(lambda: breaker_reads() >= before + 2 * 2 * len(workers))
    assert receiver.titles() == sorted(expected)
    assert not [secret for secret in (MARK, API_KEY, token("alice"), "://") if secret in json.dumps(receiver.messages)]


async def test_outages_are_reported_once_when_they_last_and_once_when_they_end(
    quick, rounds, receiver, own_redis, app, fake
):
    settings = {"REDIS_URL": own_redis.url, "MCP_REDIS_PREFIX": "shared", "MCP_NOTIFY_URLS": receiver.url}
    clients = [Client(app(**settings, MCP_BREAKER_FAILURES=3).url) for _ in range(3)]
    assert outcomes([await client.search("mock-drop") for client in clients]) == {"upstream_malformed": 3}
    await until(lambda: receiver.messages)
    own_redis.client.hset("shared:v1:{limits}:breaker:search", "until", 0)
    assert (await clients[0].search()).outcome == "ok"
    await until(lambda: len(receiver.messages) > 1)
    own_redis.stop()
    await until(lambda: len(receiver.messages) > 2)
    await rounds(3)
    own_redis.start()
    await until(lambda: len(receiver.messages) > 3)
    await rounds(3)
    assert receiver.titles() == [
        "DeepSeek's search is back",
        "DeepSeek's search is down",
        "Redis is back",
        "Redis is down",
    ]


async def test_a_slow_or_dead_receiver_delays_nothing_and_is_logged_without_its_url(quick, receiver, app):
    receiver.may_answer.clear()
    service = app(MCP_NOTIFY_URLS=f"{receiver.url}, json://me:{MARK}@127.0.0.1:{free_port()}/{MARK}")
    client = Client(service.url)
    await client.search("mock-status=402")
    await until(lambda: receiver.messages and service.events("alert_failed"))
    assert (await client.search()).outcome == "ok"
    assert not service.events("alert_sent")
    assert MARK not in service.log
    done = service.command("doctor", "--notify", MCP_NOTIFY_URLS=f"json://127.0.0.1:{free_port()}/{MARK}")
    assert (done.returncode, MARK in done.stdout + done.stderr) == (1, False)
    receiver.may_answer.set()
    assert service.command("doctor", "--notify", MCP_NOTIFY_URLS=receiver.url).returncode == 0
    assert "test message" in receiver.titles()
    await until(lambda: service.events("alert_sent"))


async def test_charges_that_are_refunded_raise_no_alert_and_do_not_use_it_up(quick, rounds, receiver, app, fake):
    client = Client(app(MCP_NOTIFY_URLS=receiver.url, MCP_MONTHLY_BUDGET=0.02).url)
    refunded = start(*(client.fetch("mock-hold,mock-status=404") for _ in range(3)))
    await until(lambda: fake.ask()["held"] == 3)
    assert [(await client.search()).outcome for _ in range(2)] == ["ok", "service_budget"]
    await rounds()
    await finish(fake, refunded)
    await rounds()
    assert receiver.messages == []
    assert outcomes([await client.search() for _ in range(3)]) == {"ok": 3}
    await until(lambda: receiver.titles() == ["the monthly budget of the service is spent (100%)"])


async def test_a_raised_budget_alerts_again(quick, receiver, app):
    service = app(profiles(alice={"daily_budget": 0.025}), MCP_NOTIFY_URLS=receiver.url)
    for sent, calls in enumerate((4, 1, 3, 2), 1):
        if sent == 3:
            service.command("token", "set", "alice", "--daily-budget", "0.05")
        assert outcomes([await Client(service.url).search() for _ in range(calls)]) == {"ok": calls}
        await until(lambda sent=sent: len(receiver.messages) == sent)
    assert [message["title"][-4:] for message in receiver.messages] == [" 80%", "00%)"] * 2


async def test_a_nearly_full_redis_is_reported(quick, receiver, app, own_redis):
    own_redis.nearly_fill()
    app(REDIS_URL=own_redis.url, MCP_NOTIFY_URLS=receiver.url)
    await until(lambda: receiver.titles() == ["Redis is nearly full (80%)"])


async def test_a_looping_profile_is_named_once_whether_it_is_served_or_refused(quick, rounds, receiver, app):
    service = app(MCP_NOTIFY_URLS=receiver.url, MCP_LOOP_ALERT_CALLS=8, MCP_REQUESTS_PER_MINUTE=3)
    for profile, count in ("bob", 7), ("alice", 12):
        for _ in range(count):
            await Client(service.url, profile).search()
            await Client(service.url, profile).ping()
    await until(lambda: receiver.messages)
    await Client(service.url).search()
    await rounds()
    assert receiver.titles() == ["profile alice may be in a loop"]
    assert "`token pause alice`" in receiver.messages[0]["message"]
