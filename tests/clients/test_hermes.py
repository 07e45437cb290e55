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
    assert "3 requests a minute. Try again in" in results[-1]["error"]


def test_the_printed_entry(hermes, nginx, billed):
    config = command("client-config", "hermes", "--url", nginx.url, "--profile", "bob").stdout
    hermes("bob", SEARCH, FETCH, config=config, server="deepseek_bob", variable="MCP_DEEPSEEK_BOB_TOKEN")
    assert billed() == [("bob", "search"), ("bob", "fetch")]


def test_ten_sloppy_calls_in_a_row_are_all_served(hermes, billed):
    page = "https://example.com/a"
    searches = [{"q": "widgets"}, {"query": 2026, "count": "4"}, {"query": "word " * 40, "max_results": 99}]
    searches += [
        {"query": "a", "need_content": "true", "max_chars": 0},
        {"query": "a", "toolCallId": "x", "freshness": ""},
    ]
    fetches = [
        {"urls": [page]},
        {"url": f"[a]({page})", "max_length": 300},
        {"url": "example.com/a", "start_index": "10"},
    ]
    fetches += [{"uri": f"`{page}`", "prompt": "spring " * 60}, {"url": page, "question": "spring", "offset": 100}]
    results = hermes("alice", *(("search", each) for each in searches), *(("fetch", each) for each in fetches))
    assert all("MOCK FIXTURE" in result["result"] for result in results)
    assert len(billed()) == 10


OWN_TOOLS = """
import json, sys
from hermes_cli.env_loader import load_hermes_dotenv
load_hermes_dotenv()
import tools.web_tools
from tools.registry import registry

# An address instead of a name, because Hermes looks a name up before it lets anyone fetch it.
print(json.dumps([
    registry.dispatch("web_search", {"query": "zqmarker"}),
    registry.dispatch("web_extract", {"urls": ["https://93.184.215.14/zqmarker"]}),
]))
"""


def test_hermess_own_web_tools_with_the_printed_entry(run, nginx, billed, deployment, tmp_path):
    config, dot_env = command("client-config", "hermes-web", "--url", nginx.url, "--profile", "bob").stdout.split(
        "\n\n"
    )
    (tmp_path / "config.yaml").write_text(config)
    (tmp_path / ".env").write_text(dot_env.replace("<token>", token("bob")))
    printed = run(CLIENTS / "hermes/bin/python", "-c", OWN_TOOLS, HERMES_HOME=str(tmp_path))
    assert all("MOCK FIXTURE" in result for result in json.loads(printed.splitlines()[-1])), printed
    assert billed() == [("bob", "search"), ("bob", "fetch")]
    assert not [secret for secret in ("zqmarker", token("bob")) if secret in nginx.logs + deployment.log]
