"""What the `search` tool does to hits before it chooses their text: merging and domain filters."""

import json
import re

import pytest

from tests.support.client import Client
from tests.support.service import profiles

pytestmark = pytest.mark.anyio


def serve_hits(fake, *urls):
    results = [{"url": url, "title": "T", "summary": f"Summary number {n}."} for n, url in enumerate(urls)]
    fake.ask("set", script="mock-raw=x", raw={"x": json.dumps({"results": results})})


def shown(answer):
    return re.findall("^URL: (.*)", answer.text, re.M)


async def test_one_page_under_several_addresses_is_one_hit_on_mcp_alone(app, fake):
    same = ["https://a.example/p?id=1", "http://www.a.example/p?id=1&utm_source=x", "https://m.a.example/p?id=1#top"]
    others = ["https://a.example/p?id=2", "https://a.example/p?id=1#/route", "https://a.example/p?id=1#!route"]
    serve_hits(fake, *same, *others)
    service = app(MCP_TAVILY_API="true")
    answer = await Client(service.url).search()
    assert shown(answer) == [same[0], *others]
    assert all(f"Summary number {n}." in answer.text for n in range(6))
    tavily = await Client(f"{service.url}/search").send({"query": "q", "max_results": 10})
    assert len(tavily.json["results"]) == 6


async def test_the_site_policy_is_applied_before_hosts_are_merged(app, fake):
    serve_hits(fake, "https://m.a.example/p", "https://a.example/p")
    answer = await Client(app(profiles(alice={"blocked_sites": ["m.a.example"]})).url).search()
    assert (shown(answer), "number 0" in answer.text) == (["https://a.example/p"], False)


@pytest.mark.parametrize(
    ("arguments", "operator", "host"),
    [
        ({"allowed_domains": ["a.example"]}, "site:a.example", "a"),
        ({"include_domains": '["b.example"]'}, "site:b.example", "b"),
        ({"site": "a.example"}, "site:a.example", "a"),
        ({"blocked_domains": ["a.example"]}, "-site:a.example", "b"),
        ({"exclude_domains": "b.example"}, "-site:b.example", "a"),
    ],
)
async def test_domain_arguments_become_operators_and_bind_the_hits(service, fake, arguments, operator, host):
    serve_hits(fake, "https://a.example/", "https://b.example/")
    answer = await Client(service.url).search("q", **arguments)
    assert (fake.ask("seen")["seen"][0]["body"]["query"], shown(answer)) == (
        f"q {operator}",
        [f"https://{host}.example/"],
    )
    assert "unknown argument" not in answer.text


async def test_a_list_of_domains_past_its_limit_is_refused_for_free(app, fake):
    client = Client(app(MCP_MAX_BODY_BYTES=500_000).url)
    names = [f"site{number}.example" for number in range(5001)]
    refused = await client.search(exclude_domains=names)
    assert (refused.outcome, "at most 5000 domains" in refused.text, fake.ask()["requests"]) == (
        "bad_argument",
        True,
        0,
    )
    assert (await client.search(exclude_domains=names[1:])).outcome == "ok"
