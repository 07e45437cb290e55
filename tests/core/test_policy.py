import json
import re

import pytest

from deepseek_search_mcp.auth.profiles import Profile
from deepseek_search_mcp.config.settings import Settings
from deepseek_search_mcp.config.sites import parse_sites
from deepseek_search_mcp.core.policy import site_is_allowed
from tests.support.accounts import finish, held_searches
from tests.support.client import Client, message, start
from tests.support.service import profiles
from tests.support.waiting import until


@pytest.mark.parametrize(
    ("host", "is_allowed"),
    [
        *(
            (host, True)
            for host in (
                "example.com",
                "a.b.EXAMPLE.com.",
                "example。com:8443",
                "例子.中国",
                "www.xn--fsqu00a.xn--fiqs8s",
            )
        ),
        *(
            (host, False)
            for host in ("notexample.com", "example.com.evil.example", "example.com@evil.example", "com", "[")
        ),
        *((host, False) for host in ("ads.example.com", "x.Ads.example.com..", "all.example.com")),
    ],
)
def test_a_name_covers_its_subdomains_and_blocked_wins(host, is_allowed):
    allowed = parse_sites("*.Example.com.，https://例子.中国/ ads.example.com")
    profile = Profile("a", allowed_sites=allowed, blocked_sites=parse_sites("ads.example.com"))
    assert (
        site_is_allowed(f"https://{host}/", profile, Settings.load({"MCP_BLOCKED_SITES": "all.example.com"}))
        == is_allowed
    )


@pytest.mark.anyio
async def test_the_policy_is_free_is_no_error_and_binds_cached_results(app, fake):
    service = app(
        profiles("alice", bob={"blocked_sites": ["example.com"]}), MCP_CACHE_SECONDS=60, MCP_CACHE_SCOPE="shared"
    )
    alice, bob = Client(service.url), Client(service.url, "bob")
    results = [{"url": f"https://{host}/"} for host in ("docs.example.com", "example.org")]
    fake.ask("set", raw={"two": json.dumps({"results": results})})
    await alice.fetch()
    await alice.search("mock-raw=two")
    refused, found = await bob.fetch(), await bob.search("mock-raw=two")
    assert (refused.outcome, refused.is_error) == ("site_not_allowed", False)
    assert (found.outcome, re.findall("^URL: (.*)", found.text, re.M)) == ("cached", ["https://example.org/"])
    assert "1 hit was dropped: outside the operator's site policy" in found.text
    assert fake.ask()["requests"] == 2


@pytest.mark.anyio
async def test_a_profile_can_be_limited_to_one_tool(app, fake):
    client = Client(app(profiles(alice={"tools": ["search"]})).url)
    assert [tool["name"] for tool in (await client.send(message("tools/list"))).json["result"]["tools"]] == ["search"]
    assert [(await client.fetch()).outcome, (await client.search()).outcome] == ["tool_not_allowed", "ok"]
    assert fake.ask()["requests"] == 1


@pytest.mark.anyio
async def test_a_tightened_policy_binds_the_calls_that_are_waiting(app, fake, redis_url):
    service = app(profiles("alice", "bob"), REDIS_URL=redis_url, MCP_MAX_CONCURRENCY=1, MCP_QUEUE_SECONDS=60)
    calls = held_searches(service, 1, "bob")
    await until(lambda: fake.ask()["held"])
    calls += start(Client(service.url).search(), Client(service.url).fetch())
    await until(lambda: service.waiting() == 2)
    service.command("token", "set", "alice", "--tools", "fetch", "--blocked-sites", "example.com")
    assert [answer.outcome for answer in await finish(fake, calls)] == ["ok", "tool_not_allowed", "site_not_allowed"]
    assert (fake.ask()["requests"], service.ledger()["cost"]) == (1, 5000)
