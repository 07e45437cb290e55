"""Hermes, driven without a model through the registry that its agent loop uses."""

import json

import pytest

from tests.support.programs import CLIENTS, ROOT
from tests.support.service import command, token

DRIVER = """
import json, sys, time
from tools.mcp_tool import discover_mcp_tools, shutdown_mcp_servers
from tools.registry import registry

server, calls = sys.argv[1], json.loads(sys.argv[2])
assert sorted(discover_mcp_tools()) == [f"mcp__{server}__fetch", f"mcp__{server}__search"]
print(json.dumps([json.loads(registry.dispatch(f"mcp__{server}__{tool}", given)) for tool, given in calls]))
shutdown_mcp_servers()
"""
SEARCH, FETCH = ("search", {"query": "widgets"}), ("fetch", {"url": "https://example.com/"})


@pytest.fixture
def hermes(run, nginx, tmp_path):
    """Sets a Hermes profile up, by default from the shipped example, and makes the calls in it."""

    def hermes(profile, *calls, config=None, server="deepseek", variable="MCP_DEEPSEEK_TOKEN"):
        example = (ROOT / "ops/hermes-config.example.yaml").read_text()
        home = tmp_path / ".hermes/profiles" / profile
        home.mkdir(parents=True)
        (home / "config.yaml").write_text(config or example.replace("https://mcp.example.com/deepseek", nginx.url))
        (home / ".env").write_text(f"{variable}={token(profile)}\n")
        assert "Tools discovered: 2" in run("hermes", "-p", profile, "mcp", "test", server)
        printed = run(CLIENTS / "hermes/bin/python", "-c", DRIVER, server, json.dumps(calls), HERMES_HOME=str(home))
        return json.loads(printed.splitlines()[-1])

    return hermes


def test_two_profiles_with_the_shipped_example(hermes, billed):
    for profile in ("alice", "bob"):
        for result in hermes(profile, SEARCH, FETCH):
            assert result.keys() == {"result"}  # no structured second copy
            assert "MOCK FIXTURE" in result["result"]
    assert billed() == [("alice", "search"), ("alice", "fetch"), ("bob", "search"), ("bob", "fetch")]


def test_unreadable_pages_do_not_block_search(hermes):
    pages = [("fetch", {"url": f"https://example.com/mock-status={status}"}) for status in (404, 500, 504, 403)]
    *unreadable, found = hermes("alice", *pages, SEARCH)
    assert all("another" in result["result"] for result in unreadable)
    assert "MOCK FIXTURE" in found["result"]


def test_a_rate_refusal_reaches_the_model(hermes):
    """As an HTTP error it would hang until Hermes's time-out, and the model would see only that."""
    results = hermes("carol", *[SEARCH] * 4)
    assert "MOCK FIXTURE" in results[0]["result"]
    assert "8 requests a minute. Try again in" in results[-1]["error"]


def test_the_printed_entry(hermes, nginx, billed):
    config = command("client-config", "hermes", "--url", nginx.url, "--profile", "bob").stdout
    hermes("bob", SEARCH, FETCH, config=config, server="deepseek_bob", variable="MCP_DEEPSEEK_BOB_TOKEN")
    assert billed() == [("bob", "search"), ("bob", "fetch")]
