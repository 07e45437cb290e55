"""The least ACL in docs/redis.md, and what happens with less."""

import re

import pytest

from tests.support.accounts import finish, held_searches
from tests.support.client import Client, outcomes
from tests.support.programs import ROOT
from tests.support.redis_server import RedisServer
from tests.support.waiting import until

pytestmark = pytest.mark.anyio
LUA = ROOT / "service/deepseek_search_mcp/limits/lua"


def restrict(server, which=0, *changes):
    """Returns the URL of a user with the documented rights: 0 for the limits, and 1 for the cache."""
    rules = re.findall(r"ACL SETUSER dsm (.*?)\n```", (ROOT / "docs/redis.md").read_text(), re.S)[which]
    server.client.execute_command("ACL", "SETUSER", "dsm", *rules.split(), *changes)
    return f"redis://dsm:PASSWORD@127.0.0.1:{server.port}/1"


async def test_the_documented_acl_is_enough_and_doctor_only_notes_that_info_is_refused(own_redis, app, fake):
    with RedisServer("cache") as cache:
        stores = {"REDIS_URL": restrict(own_redis), "MCP_CACHE_REDIS_URL": restrict(cache, 1), "MCP_CACHE_SECONDS": 60}
        service = app(**stores, MCP_REDIS_PREFIX="dsm", MCP_MAX_CONCURRENCY=1)
        calls = held_searches(service, 3)
        await until(lambda: fake.ask()["held"])
        assert outcomes(await finish(fake, calls)) == {"ok": 3}
        client = Client(service.url)
        found = [(await client.search(query)).outcome for query in ("mock-drop", "a", "a")]
        assert found == ["upstream_malformed", "ok", "cached"]
        assert service.http.get("/readyz").status_code == 200
        assert service.usage()[0]["billed"] == 4
        done = service.command("doctor")
        assert (done.returncode, done.stdout.count("refuses INFO")) == (0, 2)
        for server in (own_redis, cache):
            assert {entry["object"] for entry in server.client.acl_log()} == {"info"}


@pytest.mark.parametrize("less", ["-@scripting", "-evalsha", "-hincrby", "-time"])
async def test_a_narrower_acl_is_not_ready_and_doctor_names_it(own_redis, app, less):
    service = app(REDIS_URL=restrict(own_redis, 0, less), MCP_REDIS_PREFIX="dsm")
    assert (await Client(service.url).search()).outcome == "redis_down"
    assert service.http.get("/readyz").status_code == 503
    assert "its ACL refuses" in service.command("doctor", "--quiet").stdout


def test_doctor_names_undeclared_keys_where_writes_work_and_scripts_do_not(app):
    with RedisServer("limits", "--rename-command", "EVALSHA", "OTHER") as proxy_like:
        assert "that they do not declare" in app(REDIS_URL=proxy_like.url).command("doctor", "--quiet").stdout


def test_the_readiness_script_uses_every_command_that_the_others_need():
    needed = {name for script in LUA.iterdir() for name in re.findall(r"redis\.call\('(\w+)'", script.read_text())}
    assert needed | {"HGETALL"} == {"TIME", *re.findall(r"\{'([A-Z]+)'", (LUA / "ready.lua").read_text())}
