import asyncio
import threading

import pytest

from deepseek_search_mcp.auth.profiles import Profile
from deepseek_search_mcp.core.context import RequestContext
from deepseek_search_mcp.core.text_worker import TextWorker
from tests.support.client import start

pytestmark = pytest.mark.anyio


def run(worker, profile, chars, work):
    return worker.run(work, chars, RequestContext(Profile(profile)))


@pytest.mark.parametrize("chars", [40_000, 2_000_000])
async def test_profiles_take_turns(chars):
    order, names = [], ["alice"] * 4 + ["bob"]
    with TextWorker() as worker:
        await asyncio.gather(*(run(worker, name, chars, lambda name=name: order.append(name)) for name in names))
    assert order == ["alice", "bob", "alice", "alice", "alice"]


@pytest.mark.parametrize(("chars", "at_once"), [(0, 20), (8_000, 10), (29_000, 2)])
async def test_each_pass_of_the_event_loop_runs_a_bounded_amount_of_small_jobs(chars, at_once):
    with TextWorker() as worker:
        for _ in range(2):
            jobs = start(*(run(worker, f"profile{number}", chars, list) for number in range(30)))
            await asyncio.sleep(0)
            assert sum(job.done() for job in jobs) == at_once
            await asyncio.gather(*jobs)


async def test_further_small_jobs_take_turns_and_none_passes_its_own_profiles_backlog():
    order = []

    def job(profile, name):
        return run(worker, profile, 29_000, lambda: order.append(name))

    with TextWorker() as worker:
        jobs = start(*(job("alice", number) for number in range(6)), job("bob", "bob"))
        await asyncio.sleep(0)
        await asyncio.gather(job("alice", 6), job("carol", "carol"), *jobs)
    assert order == [0, 1, 2, "carol", "bob", 3, 4, 5, 6]


async def test_a_shorter_job_ends_while_longer_ones_run():
    may_end = threading.Event()
    with TextWorker() as worker:
        longer = start(*(run(worker, "alice", chars, lambda: may_end.wait(30)) for chars in (2_000_000, 500_000) * 2))
        assert await run(worker, "alice", 40_000, lambda: "done") == "done"
        assert not any(job.done() for job in longer)
        may_end.set()
        assert all(await asyncio.gather(*longer))
