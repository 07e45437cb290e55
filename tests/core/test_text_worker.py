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


@pytest.mark.parametrize("chars", [100, 40_000, 2_000_000])
async def test_profiles_take_turns(chars):
    order, names = [], ["alice"] * 4 + ["bob"]
    with TextWorker() as worker:
        await asyncio.gather(*(run(worker, name, chars, lambda name=name: order.append(name)) for name in names))
    assert order == ["alice", "bob", "alice", "alice", "alice"]


async def test_a_shorter_job_ends_while_longer_ones_run():
    may_end = threading.Event()
    with TextWorker() as worker:
        longer = start(*(run(worker, "alice", chars, lambda: may_end.wait(30)) for chars in (2_000_000, 500_000) * 2))
        assert await run(worker, "alice", 40_000, lambda: "done") == "done"
        assert not any(job.done() for job in longer)
        may_end.set()
        assert all(await asyncio.gather(*longer))
