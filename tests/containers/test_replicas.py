"""Two replicas under load. `under_load` checks that no call arrives twice and that the ledger covers the bill."""

from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE, STDOUT

from tests.support.waiting import wait_for

from .docker import docker
from .load import under_load

SETTINGS = {"APP_REPLICAS": 2, "MCP_SEARXNG_API": "true", "MCP_USAGE_API": "true"}


def replicas(stack):
    return [each["Id"] for each in stack.containers("app")]


def calls_served(replica):
    return docker("logs", replica, capture_output=False, stdout=PIPE, stderr=STDOUT).count('"outcome": "ok"')


def assert_both_serve(stack):
    before = {replica: calls_served(replica) for replica in replicas(stack)}
    assert len(before) == 2
    wait_for(lambda: all(calls_served(replica) > count for replica, count in before.items()))


def test_a_paid_get_is_not_repeated_when_its_replica_is_killed(stack):
    stack.fake("reset")
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(stack.get, "/searxng", q=f"zqmarker{number} mock-hold") for number in range(4)]
        wait_for(lambda: stack.fake()["held"] == 4)
        docker("kill", victim := replicas(stack)[0])
        wait_for(lambda: sum(call.done() for call in calls) == 2)
        assert stack.fake("release")["requests"] == 4
    assert sorted(call.result().status_code for call in calls) == [200, 200, 502, 502]
    assert "zqmarker" not in stack.compose("logs")
    docker("start", victim)
    wait_for(lambda: stack.health().count(("app", "healthy")) == 2)


def test_a_killed_replica(stack):
    with under_load(stack, with_gets=True) as load:
        assert_both_serve(stack)
        victim = replicas(stack)[0]
        docker("kill", victim)
        load.wait_until_steady()
        docker("start", victim)
        assert_both_serve(stack)
    assert "app_down" in load.outcomes


def test_a_replica_cut_off_from_redis_and_joined_again(stack):
    with under_load(stack) as load:
        victim, network = replicas(stack)[0], f"{stack.project}_store"
        docker("network", "disconnect", network, victim)
        try:
            wait_for(lambda: "redis_down" in load.outcomes)
        finally:
            docker("network", "connect", network, victim)
        assert_both_serve(stack)


def test_a_redis_restart(stack):
    with under_load(stack) as load:
        stack.compose("stop", "redis")
        wait_for(lambda: "redis_down" in load.outcomes)
        stack.compose("start", "redis")


def test_a_rolling_restart_fails_no_call(stack):
    old = replicas(stack)
    with under_load(stack, with_gets=True) as load:
        said = stack.run("ops/restart").stderr
        assert_both_serve(stack)
    assert set(load.outcomes) == {"ok"}
    assert not set(old) & set(replicas(stack))
    assert "outage" not in said
    assert stack.containers("standby") == []


def test_a_wrong_setting_stops_the_restart_before_anything_is_replaced(stack):
    old = replicas(stack)
    stack.set(MCP_MAX_CONCURRENCY="many")
    done = stack.run("ops/restart", check=False)
    stack.set(MCP_MAX_CONCURRENCY="")
    assert done.returncode == 2
    assert "MCP_MAX_CONCURRENCY" in done.stderr
    assert replicas(stack) == old
    assert stack.search("still here").headers["x-mcp-outcome"] == "ok"
