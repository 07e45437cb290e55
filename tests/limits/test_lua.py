"""The scripts against a plain model, on Redis and on the embedded store, with a clock that the test moves."""

import asyncio
import secrets
from collections import Counter
from datetime import date

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from deepseek_search_mcp.config.settings import Settings
from deepseek_search_mcp.core.budgets import Budget, Period, Scope
from deepseek_search_mcp.limits.store import LimitStore
from deepseek_search_mcp.storage.clients import client_for, embedded_client
from deepseek_search_mcp.storage.connection import PipelinedConnection
from tests.support.limits_model import TOOLS, Call, Model

CLOCK = "local now = tonumber(redis.call('GET', KEYS[1] .. 'clock'))"
CAPS = {"alice": 0, "search": 1, "张三": 2}  # one profile is named like a tool
DAYS = ("2027-01-01", "2027-01-31", "2027-02-01")
one_of = st.sampled_from
picks = st.integers(0, 1000)


class Limits(RuleBasedStateMachine):
    def __init__(self, runner, connection):
        super().__init__()
        prefix = f"test-{secrets.token_hex(6)}"
        self.wait, self.connection, self.base = runner.run, connection, f"{prefix}:v1:{{limits}}:"
        self.store = LimitStore(connection, Settings.load({"MCP_REDIS_PREFIX": prefix}), CLOCK)
        self.known, self.admitted, self.day = [], [], DAYS[0]
        self.monthly_budget = "none"
        self.groups = {"alice": "search", "search": "", "张三": "search"}  # One group is named like a profile.

    def redis(self, command, key, *arguments):
        async def call():
            return await self.connection.call(command, self.base + key, *arguments)

        return self.wait(call())

    def script(self, name, **arguments):
        return self.wait(self.store.run(name, **self.shape, **arguments))

    @initialize(
        slots=one_of([1, 2, 4]),
        qps=one_of([(0, 0), (3, 1)]),
        budget=one_of(["none", 30, 60]),
        threshold=one_of([0, 1, 2]),
    )
    def start(self, slots, qps, budget, threshold):
        self.model, self.budget = Model(slots, qps, threshold), budget
        self.shape = {"slots": slots, "qps": self.model.qps, "breaker_threshold": threshold}
        self.pass_time(0)

    @rule(ms=one_of([1, 100, 1099, 1100, 1999, 2000, 3000, 8000, 60_000]))
    def pass_time(self, ms):
        self.model.now += ms
        self.redis("SET", "clock", self.model.now, "EX", 600)

    @precondition(lambda self: len(self.known) > 8 * (DAYS.index(self.day) + 1) and self.day != DAYS[-1])
    @rule()
    def midnight(self):
        self.day = DAYS[DAYS.index(self.day) + 1]

    @rule(budget=one_of(["none", 25, 45, 80]))
    def set_monthly_budget(self, budget):
        self.monthly_budget = budget

    @rule(profile=one_of(list(CAPS)), group=one_of(["", "search", "销售"]))
    def move(self, profile, group):
        self.groups[profile] = group

    @rule(calls=st.lists(st.tuples(one_of("ab"), one_of(TOOLS), one_of(list(CAPS))), min_size=1, max_size=5))
    def arrive(self, calls):
        for worker, tool, profile in calls:
            self.known.append(Call(worker, len(self.known), tool, CAPS[profile], profile))
            self.admit(self.known[-1])

    def admit(self, call):
        own_monthly, own_daily = {"张三": ("none", 15), "search": (15, "none")}.get(call.profile, ("none", "none"))
        day = date.fromisoformat(self.day)
        group = self.groups[call.profile]
        limits = {
            (Scope.GROUP, group, Period.MONTH): 35 if group == "search" else "none",
            (Scope.GROUP, group, Period.DAY): 10 if group == "销售" else "none",
            (Scope.SERVICE, "", Period.MONTH): self.monthly_budget,
            (Scope.PROFILE, call.profile, Period.MONTH): own_monthly,
            (Scope.SERVICE, "", Period.DAY): self.budget,
            (Scope.PROFILE, call.profile, Period.DAY): own_daily,
        }
        budgets = [Budget(*kind, day, limit) for kind, limit in limits.items() if limit != "none"]
        described = self.store.describe(budgets)
        reply = self.script(
            "admit", call=str(call), day=self.day, currency="CNY", price="5", group=group, budgets=described
        )
        verdict = reply[0].decode()
        assert reply[3] == list(map(self.model.spent, budgets))
        assert verdict == self.model.admit(call, self.day, 5, budgets, group)
        self.admitted += [call] * (verdict == "admitted")

    @precondition(lambda self: self.known)
    @rule(pick=picks)
    def admit_again(self, pick):
        self.admit(self.known[pick % len(self.known)])

    @precondition(lambda self: self.known)
    @rule(
        pick=picks,
        running=st.booleans(),
        billing=one_of(["billed", "free", "unknown"]),
        times=one_of([1, 2]),
        health=one_of(["down", "down", "up", "unknown"]),
    )
    def settle(self, pick, running, billing, times, health):
        calls = (running and list(self.model.records)) or self.known
        for _ in range(times):
            self.script("settle", call=str(calls[pick % len(calls)]), billing=billing, outcome="word", health=health)
            self.model.settle(calls[pick % len(calls)], billing, health)

    @rule(worker=one_of("ab"), renew=st.booleans(), claim=st.booleans())
    def tick(self, worker, renew, claim):
        renewed = [call for call in self.admitted if call.worker == worker and renew]
        forgotten, _, *offered = self.script("tick", worker=worker, leases=list(map(str, renewed)))
        offered = {name.decode() for name in offered}
        assert (forgotten, offered) == self.model.tick(worker, renewed)
        for call in self.known:
            if claim and str(call) in offered:
                self.admit(call)

    @rule(profile=one_of("ab"), requests=st.lists(st.integers(0, 9), max_size=4), limit=one_of([2, 3]))
    def window(self, profile, requests, limit):
        for request in requests:
            assert self.wait(self.store.count_request(profile, str(request), limit)) == self.model.window(
                profile, request, limit
            )

    @invariant()
    def agree(self):
        model = self.model
        assert {name.decode() for name in self.redis("ZRANGE", "slots", 0, -1)} == set(map(str, model.slots))
        live = sum(end > model.now for end in model.slots.values())
        assert self.wait(self.store.run("load")) == [live, len(model.queue)]
        held = {field.decode(): int(count) for field, count in self.redis("HGETALL", "held").items()}
        assert held == Counter(field for call in model.slots for field in (call.tool, f":{call.profile}"))
        for tool, breaker in model.breakers.items():
            stored = self.redis("HMGET", f"breaker:{tool}", "failures", "pause", "until")
            assert [int(value or 0) for value in stored] == [breaker.failures, breaker.pause, breaker.until]
        calls, cost, group_cost = Counter(), Counter(), Counter()
        for day in DAYS:
            fields = {name.decode(): int(value) for name, value in self.redis("HGETALL", f"usage:{day}").items()}
            total = fields.pop("CNY", 0)
            for name, value in fields.items():
                profile, _, _, kind, *_ = name.split()
                (cost if kind == "cost" else calls)[(day, profile, kind)[: 2 if kind == "cost" else 3]] += value
            assert total == sum(value for (its_day, _), value in cost.items() if its_day == day)
            assert self.budget == "none" or total <= self.budget
            for name, value in self.redis("HGETALL", f"groups:{day}").items():
                group_cost[day, name.decode().split()[0]] += int(value) * name.endswith(b" cost")
        assert (calls, cost, +group_cost) == (+model.calls, +model.cost, +model.group_cost)


@pytest.mark.parametrize("store", ["redis", "embedded"])
def test_the_lua_follows_the_model(store, redis_url):
    with asyncio.Runner() as runner:
        connection = PipelinedConnection(client_for(redis_url) if store == "redis" else embedded_client(), 30)
        try:
            effort = settings(max_examples=45 if store == "redis" else 8, stateful_step_count=50)
            run_state_machine_as_test(lambda: Limits(runner, connection), settings=effort)
        finally:
            runner.run(connection.__aexit__())
