"""Starting, and refusing to."""

import json
import socket

import pytest

from tests.support.client import Client
from tests.support.service import command, command_process, profiles

COMMANDS = ["", "serve", "selftest", "usage", "doctor", "client-config", "token"]


def test_every_fault_is_one_line_and_the_status_is_2():
    bad = {"MCP_TOKENS": '{"a": "zq-short"}', "MCP_WORKERS": "3", "MCP_ALLOWED_ORIGINS": "*", "MCP_LOG": "zq"}
    done = command_process("serve", env=bad)
    assert (done.returncode, done.stdout) == (2, "")
    assert sorted(line.split(":")[0] for line in done.stderr.splitlines()) == sorted([*bad, "DEEPSEEK_API_KEY"])
    assert "zq" not in done.stderr


def test_a_port_in_use_is_a_fault_of_the_setting(fake):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        bind = {"MCP_BIND": f"127.0.0.1:{taken.getsockname()[1]}", "MCP_TOKENS": json.dumps(profiles("a"))}
        done = command_process("serve", env=fake.settings | bind)
    assert done.returncode == 2
    assert done.stderr.startswith("MCP_BIND: cannot listen there (Address already in use)")


@pytest.mark.anyio
async def test_the_demo_touches_neither_the_configured_upstream_nor_redis(serve, fake, own_redis):
    service = serve(flags=["--demo"], REDIS_URL=own_redis.url, MCP_WORKERS=3, MCP_PATH="/mcp/v1")
    assert "MOCK FIXTURE" in (await Client(f"{service.origin}/mcp/v1").search()).text
    assert (fake.ask()["requests"], own_redis.client.dbsize()) == (0, 0)


@pytest.mark.parametrize("name", [*COMMANDS, *(f"token {verb}" for verb in ("add", "set", "rotate", "revoke", "list"))])
def test_help_is_short_and_has_an_example(name):
    text = command(*name.split(), "--help").stdout
    assert f"Example: deepseek-search-mcp {name}" in text
    assert len(text.splitlines()) <= 30


def test_the_start_and_doctor_warn_of_a_misspelt_setting_and_apprise_is_not_loaded(serve):
    others = {"MCP_DEEPSEEK_TOKEN": "zq", "MCP_TOKEN": "zq", "MCP_TIMEOUT": "zq"}
    service = serve(MCP_DAILY_BUDGT="zq", **others)
    expected = "MCP_DAILY_BUDGT is not a setting, so it has no effect. Did you mean MCP_DAILY_BUDGET?"
    assert [warning["message"] for warning in service.events("warning")] == [expected]
    assert expected in service.command("doctor").stdout
    assert not any("yaml" in mapped.path for mapped in service.workers[0].memory_maps())  # Apprise would load it.
