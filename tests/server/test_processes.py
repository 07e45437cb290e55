"""Workers die, callers leave, and the server is told to stop."""

import asyncio
import signal

import pytest

from tests.support.accounts import assert_settled, finish, held_searches
from tests.support.client import outcomes
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


async def test_a_killed_workers_slots_return_and_its_calls_stay_unknown(cluster, fake):
    service = cluster()
    victim = (await until(lambda: len(service.workers) == 3 and service.workers))[0]
    with service.only(victim):
        lost = held_searches(service, 14)
        await until(lambda: fake.ask()["held"] == 8 and service.waiting() == 6)
        victim.kill()
    assert all(isinstance(ended, Exception) for ended in await asyncio.gather(*lost, return_exceptions=True))
    seconds, _ = service.redis.time()
    leases = service.redis.zrange(f"{service.base}slots", 0, -1, withscores=True)
    assert all(end <= (seconds + 10) * 1000 for _, end in leases)

    later = held_searches(service, 8, "bob")
    await until(lambda: fake.ask()["held"] == 16)
    assert outcomes(await finish(fake, later)) == {"ok": 8}
    await assert_settled(service, fake, 16, billed=8, unknown=8)
    assert "SIGKILL" in service.events("supervisor")[0]["message"]


async def test_a_paused_worker_holds_nobody_up_and_its_waiters_return(cluster, fake):
    service = cluster(MCP_MAX_CONCURRENCY=1)
    first, paused, _ = await until(lambda: len(service.workers) == 3 and service.workers)
    with service.only(first):
        calls = held_searches(service, 1)
        await until(lambda: fake.ask()["held"])
    with service.only(paused):
        stuck = held_searches(service, 5)
        await until(lambda: service.waiting() == 5)
    with service.only(first):
        assert outcomes(await finish(fake, calls + held_searches(service, 1))) == {"ok": 2}
    served = outcomes(await finish(fake, stuck))
    assert served["ok"] + served["redis_down"] == 5  # a pause in mid-command looks like a stalled Redis
    await assert_settled(service, fake, 2 + served["ok"], billed=2 + served["ok"])


async def test_a_caller_who_hangs_up_is_counted_in_flight_and_never_sent_from_the_queue(cluster, fake):
    service = cluster(MCP_MAX_CONCURRENCY=2)
    calls = held_searches(service, 7)
    await until(lambda: fake.ask()["held"] == 2 and service.waiting() == 5)
    for call in calls:
        call.cancel()
    await until(lambda: service.waiting() == 0)
    assert service.slots() == 2
    fake.ask("release")
    await assert_settled(service, fake, 2, billed=2)
    await until(lambda: len(service.events("call")) == 7)
    assert sorted(line["outcome"] for line in service.events("call")) == ["hung_up"] * 5 + ["ok"] * 2


async def test_sigterm_finishes_calls_in_flight_and_answers_those_that_wait(cluster, fake):
    service = cluster()
    calls = held_searches(service, 30)
    await until(lambda: fake.ask()["held"] == 8 and service.waiting() == 22)
    service.process.send_signal(signal.SIGTERM)
    await until(lambda: sum(call.done() for call in calls) == 22)
    answers = await finish(fake, calls)
    assert outcomes(answers) == {"ok": 8, "shutting_down": 22}
    assert all("nothing was sent" in answer.text for answer in answers if answer.is_error)
    assert service.process.wait(30) == 0
    await assert_settled(service, fake, 8, billed=8)
