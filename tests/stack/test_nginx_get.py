"""The routes that take a GET, through the drop-in. One of them costs money."""

import asyncio

import pytest

from tests.support.client import Client, outcomes, start
from tests.support.nginx import Nginx
from tests.support.service import token
from tests.support.waiting import free_port, until

pytestmark = pytest.mark.anyio
MARK = "zqmarker"
APIS = {"MCP_SEARXNG_API": "true", "MCP_USAGE_API": "true"}


def get(nginx, path, **options):
    return Client(nginx.plain_url + path).send(method="GET", **options)


async def test_a_get_that_reached_a_killed_replica_is_not_repeated(serve, fake, redis_url):
    replicas = [serve(REDIS_URL=redis_url, MCP_WORKERS=1, **APIS) for _ in range(2)]
    with Nginx.host(*(replica.port for replica in replicas)) as nginx:
        for _ in range(2):  # nginx is most eager to repeat a request on a connection that it has kept.
            await get(nginx, "/usage")
        held = start(*(get(nginx, f"/searxng?q={MARK}{number}+mock-hold") for number in range(2)))
        await until(lambda: fake.ask()["held"] == 2)
        replicas[0].workers[0].kill()
        await asyncio.wait(held, return_when=asyncio.FIRST_COMPLETED, timeout=20)
        assert fake.ask("release")["requests"] == 2
        answers = await asyncio.gather(*held)
        assert sorted((answer.status, answer.outcome) for answer in answers) == [(200, "ok"), (502, "app_down")]
        assert MARK not in nginx.logs


async def test_a_get_that_timed_out_is_not_repeated(app, fake):
    with Nginx.host(app(**APIS).port, app(**APIS).port, read_timeout=2) as nginx:
        answer = await get(nginx, "/searxng?q=mock-hold")
        assert (answer.status, answer.outcome, fake.ask("release")["requests"]) == (504, "app_timeout", 1)


async def test_a_get_that_could_not_connect_goes_to_the_other_replica_and_no_log_holds_its_query(app, fake):
    service = app(**APIS)
    with Nginx.host(free_port(), service.port) as nginx:
        paths = ["/searxng", "/searxng/", "/searxng/search"] * 2
        answers = [await get(nginx, f"{path}?q={MARK}+%E5%BC%B9%26") for path in paths]
        assert (outcomes(answers), fake.ask()["requests"]) == ({"ok": 6}, 6)
        assert {answer.json["query"] for answer in answers} == {f"{MARK} 弹&"}
        done = service.command("doctor", "--url", nginx.plain_url, MCP_TOKEN=token("alice"))
        assert (done.returncode, done.stdout.count("served too"), fake.ask()["requests"]) == (0, 2, 6)
        assert (await get(nginx, f"/searxng?q={MARK}", headers={"Authorization": None})).status == 401
        assert (await Client(f"{nginx.plain_url}-internal/once/deepseek/usage").send(method="GET")).outcome is None
        service.close()
        down = await get(nginx, f"/searxng?q={MARK}")
        assert (down.status, down.outcome, down.headers["cache-control"]) == (502, "app_down", "no-store")
        assert MARK not in nginx.logs + service.log
