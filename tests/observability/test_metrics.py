import asyncio
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.accounts import finish, held_searches
from tests.support.client import Client, message
from tests.support.metrics import Metrics
from tests.support.programs import ROOT, program
from tests.support.redis_server import RedisServer
from tests.support.service import profiles, token
from tests.support.waiting import until


@pytest.mark.anyio
async def test_metrics_add_up_over_workers_and_survive_a_restart_and_redis(serve, fake, own_redis):
    with RedisServer("cache") as cache:
        stores = {"REDIS_URL": own_redis.url, "MCP_CACHE_REDIS_URL": cache.url, "MCP_CACHE_SECONDS": 600}
        settings = {"MCP_WORKERS": 3, "MCP_METRICS_TOKEN": "scraper", "MCP_DAILY_BUDGET": 1, "MCP_QUEUE_SECONDS": 60}
        service = serve(profiles("alice", bob={"daily_budget": 0.5}), **stores, **settings)
        alice, bob = Client(service.url), Client(service.url, "bob")
        workers = await until(lambda: len(service.workers) == 3 and service.workers)
        for worker in workers:
            with service.only(worker):
                await asyncio.gather(alice.search(f"{worker.pid}"), bob.fetch("mock-status=404"), alice.search(""))
                await asyncio.gather(bob.fetch(), alice.send(message("tools/call", name="zq")), alice.send("{zq"))
        workers[0].kill()
        await until(lambda: set(service.workers) - set(workers))
        calls = held_searches(service, 11)
        await until(lambda: service.waiting() == 3 and fake.ask()["held"] == 8)
        busy = Metrics(service)
        assert (busy("slots_in_use"), busy("queue_length"), busy("slots")) == (8, 3, 8)
        await finish(fake, calls)

        metrics = Metrics(service)
        assert metrics("calls_total") == 23
        assert metrics("calls_total", profile="alice", tool="search", outcome="ok") == 14
        assert metrics("calls_total", profile="bob", tool="fetch", outcome="page_unreadable") == 3
        assert (metrics("cache_hits_total"), metrics("refusals_total")) == (2, 6)
        assert metrics("upstream_seconds_count") == metrics("queue_seconds_count") == fake.ask()["requests"] == 18
        assert metrics("spend_today", profile="alice") == 0.07
        assert (metrics("budget_left", scope="service"), metrics("budget_left", profile="bob")) == (0.925, 0.495)
        assert (metrics("redis_up"), metrics("redis_errors_total"), metrics("secret_file_valid")) == (1, 0, 2)
        assert "zq" not in metrics.text
        checked = subprocess.run(
            [program("promtool"), "check", "metrics"], input=metrics.text, text=True, capture_output=True
        )
        assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")

    own_redis.stop()
    service.tokens_file.write_text("{")
    await alice.search()
    down = await until(lambda: (now := Metrics(service))("failed_reloads_total", file="tokens") == 3 and now)
    assert (down("redis_up"), down("secret_file_valid", file="tokens"), down("calls_total")) == (0, 0, 24)
    assert down("redis_errors_total", redis="limits") > 0
    for headers in ({}, {"Authorization": f"Bearer {token('alice')}"}):
        assert service.http.get("/metrics", headers=headers).status_code == 401
    assert (await Client(service.url, secret="scraper").ping()).status == 401


def test_each_alert_fires():
    cases = Path(__file__).with_name("alert_cases.yaml")
    subprocess.run([program("promtool"), "test", "rules", cases], check=True)
    (group,) = yaml.safe_load((ROOT / "ops/alerts.yaml").read_text())["groups"]
    tested = [case["alert_rule_test"][1]["alertname"] for case in yaml.safe_load(cases.read_text())["tests"]]
    assert tested == [rule["alert"] for rule in group["rules"]]
