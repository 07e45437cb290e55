"""The tokens file and the key file change under a running server."""

import asyncio
import itertools
import json

import pytest

from deepseek_search_mcp.fake import API_KEY
from tests.support.accounts import assert_settled, finish, held_searches
from tests.support.client import Client, outcomes, start
from tests.support.service import profiles
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


async def run(service, *arguments):
    done = await asyncio.to_thread(service.command, "token", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


async def everywhere(service, **who):
    """The statuses that 30 connections get."""
    return {answer.status for answer in await asyncio.gather(*(Client(service.url, **who).ping() for _ in range(30)))}


async def test_changes_take_effect_at_once_and_disturb_nobody(serve, fake, redis_url, tmp_path):
    (key_file := tmp_path / "key").write_text(API_KEY)
    service = serve(REDIS_URL=redis_url, MCP_WORKERS=3, DEEPSEEK_API_KEY_FILE=key_file)
    fake.ask("set", keys=[API_KEY, "sk-new"])
    stop, answers = asyncio.Event(), []

    async def load():
        for _ in itertools.takewhile(lambda _: not stop.is_set(), range(5000)):
            answers.append(await Client(service.url, "bob").search("mock-delay=0.05"))

    bystanders = start(*(load() for _ in range(4)))
    added = await run(service, "add", "张三")
    assert await everywhere(service, secret=added) == {200}
    rotated = await run(service, "rotate", "张三")
    assert (await everywhere(service, secret=added), await everywhere(service, secret=rotated)) == ({401}, {200})
    graced = await run(service, "rotate", "张三", "--grace", "600")
    assert await everywhere(service, secret=rotated) == await everywhere(service, secret=graced) == {200}
    await run(service, "rotate", "张三", "--grace", "1")
    await asyncio.sleep(1)
    assert await everywhere(service, secret=rotated) == await everywhere(service, secret=graced) == {401}
    await run(service, "revoke", "alice")
    assert await everywhere(service, profile="alice") == {401}

    (tmp_path / "new").write_text("sk-new\r\n")
    (tmp_path / "new").replace(key_file)
    await asyncio.gather(*(Client(service.url, "carol").fetch() for _ in range(12)))
    seen = fake.ask("seen")["seen"]
    assert {request["authorization"] for request in seen if request["tool"] == "fetch"} == {"Bearer sk-new"}
    stop.set()
    await asyncio.gather(*bystanders)
    assert outcomes(answers).keys() == {"ok"}


async def test_the_last_profile_can_be_revoked_and_its_waiting_calls_are_never_sent(serve, fake, redis_url):
    service = serve(profiles("alice"), REDIS_URL=redis_url, MCP_WORKERS=3, MCP_QUEUE_SECONDS=60)
    calls = held_searches(service, 20)
    await until(lambda: fake.ask()["held"] == 8 and service.waiting() == 12)
    await run(service, "revoke", "alice")
    assert outcomes(await finish(fake, calls)) == {"ok": 8, "revoked": 12}
    await assert_settled(service, fake, 8, billed=8, free=service.ledger()["free"])
    assert await everywhere(service, profile="alice") == {401}


async def test_a_lowered_budget_binds_the_calls_that_already_wait(app, fake, redis_url):
    service = app(profiles("alice"), REDIS_URL=redis_url, MCP_WORKERS=1, MCP_QUEUE_SECONDS=60)
    calls = held_searches(service, 20)
    await until(lambda: fake.ask()["held"] == 8 and service.waiting() == 12)
    service.tokens_file.write_text(json.dumps(profiles(alice={"daily_budget": 0.05})))
    await Client(service.url).ping()
    assert outcomes(await finish(fake, calls)) == {"ok": 10, "profile_budget": 10}
    await assert_settled(service, fake, 10, billed=10)


async def test_a_broken_file_changes_nothing_and_a_new_worker_revives_no_token(serve, redis_url):
    service = serve(REDIS_URL=redis_url, MCP_WORKERS=3)
    await run(service, "revoke", "alice")
    good = service.tokens_file.read_text()
    workers = await until(lambda: len(service.workers) == 3 and service.workers)
    for worker in workers:
        with service.only(worker):
            assert await everywhere(service, profile="alice") == {401}

    for broken in (good[:-5], "", json.dumps(profiles("alice") | {"eve": API_KEY})):
        service.tokens_file.write_text(broken)
        assert (await everywhere(service, profile="alice"), await everywhere(service, profile="bob")) == ({401}, {200})
    service.tokens_file.unlink()
    assert await everywhere(service, profile="bob") == {200}
    assert "not JSON at line" in service.events("secret_file_invalid")[0]["faults"][0]
    assert API_KEY not in service.log

    workers[0].kill()
    (newcomer,) = await until(lambda: set(service.workers) - set(workers))
    with service.only(newcomer):
        assert await everywhere(service, profile="alice") == await everywhere(service, profile="bob") == {503}
        service.tokens_file.write_text(good)
        assert (await everywhere(service, profile="alice"), await everywhere(service, profile="bob")) == ({401}, {200})
