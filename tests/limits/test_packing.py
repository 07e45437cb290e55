"""Closed months are compressed, and reading the month costs only what has changed."""

import time
from dataclasses import astuple
from datetime import timedelta

import pytest

from deepseek_search_mcp.auth.profiles import Group, Profile
from deepseek_search_mcp.limits.store import Book
from tests.support.admissions import lease, three_workers

pytestmark = pytest.mark.anyio
ALICE = Profile("alice", monthly_budget=10**6, group=Group("lab", monthly_budget=10**6))


async def test_months_before_the_last_are_packed_and_read_the_same(redis_url):
    now = [time.time()]
    async with three_workers(redis_url, lambda: now[0]) as (workers, store, ledger):
        for _ in range(10):
            now[0] += 10 * 86400
            async with lease(workers[0], ALICE):
                pass
        before = [list(map(astuple, await ledger.read(100, book=book))) for book in Book]
        await ledger.pack_closed_months()
        assert [list(map(astuple, await ledger.read(100, book=book))) for book in Book] == before
        last_month = (ledger.today().replace(day=1) - timedelta(days=1)).replace(day=1)
        for row in await ledger.read(100):
            for book in Book:
                assert await store.call("EXISTS", f"{book}:{row.day}") == (row.day >= last_month)
                assert (await store.call("TTL", f"packed:{book}:{row.day}") > 0) == (row.day < last_month)


async def test_an_earlier_day_is_read_again_only_if_it_has_changed(redis_url, monkeypatch):
    now = [1_800_000_000]  # In the middle of a month.
    async with three_workers(redis_url, lambda: now[0]) as (workers, store, ledger):

        async def spent():
            return [budget.spent for budget in (await ledger.budget_status([ALICE])).budgets]

        async with lease(workers[0], ALICE) as yesterdays:
            now[0] += 86400
            assert await spent() == [5000, 5000]
            asked, call = [], store.call
            monkeypatch.setattr(store, "call", lambda *command: asked.append(command) or call(*command))
            assert await spent() == [5000, 5000]
            assert {command[2:] for command in asked} == {(), ("CNY",)}
            yesterdays.cancel()
        assert await spent() == [0, 0]
