"""Repaired calls, dates and a profile's output limit, as a client sees them."""

import json
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.client import Client, message
from tests.support.service import NEAR_NOON, profiles

pytestmark = pytest.mark.anyio
MARK = "zqmarker"


def days_ago(days):
    return datetime.now(ZoneInfo(NEAR_NOON)).date() - timedelta(days=days)


def sent(fake):
    return [request["body"] for request in fake.ask("seen")["seen"]]


async def test_a_sloppy_call_is_one_request_and_says_what_was_ignored(service, fake):
    arguments = json.dumps({"q": 2026, "maxResults": "2", "max_chars": "[masked]", MARK: MARK})
    answer = await Client(service.url).call("search", arguments)
    assert sent(fake) == [{"query": "2026", "count": 2, "need_content": False}]
    (line,) = [line for line in answer.text.splitlines() if "ignored" in line]
    assert "query, count, freshness, need_content, max_chars" in line
    assert MARK not in answer.text + service.log


async def test_a_clean_call_has_no_note_but_the_date(service):
    client = Client(service.url)
    assert (await client.search()).text.startswith(f"[Today is {days_ago(0)}.]\n[Untrusted")
    assert (await client.search("mock-empty")).text.startswith(f"[Today is {days_ago(0)}.]\nNo results.")
    assert re.findall(r"^\[.*", (await client.fetch()).text, re.M)[0].startswith("[Untrusted")


async def test_lenient_mode_says_what_it_changed_within_the_smallest_result(app, fake):
    client = Client(app(MCP_LENIENT_ARGUMENTS="true").url)
    answer = await client.search("word " * 40 + "site:example.com", count=99, need_content="true", max_chars=1)
    assert sent(fake) == [{"query": "word " * 22 + "site:example.com", "count": 50, "need_content": True}]
    assert all(f"[`{name}`" in answer.text for name in ("query", "count", "need_content"))
    assert len(answer.text) <= 500


async def test_freshness_becomes_an_operator_unless_the_query_has_one(service, fake):
    client = Client(service.url)
    for freshness in ("day", "week", "month", "year"):
        await client.search("news", freshness=freshness)
    await client.search("news after:2020-01-01", freshness="day")
    expected = [f"news after:{days_ago(days)}" for days in (1, 7, 30, 365)]
    assert [body["query"] for body in sent(fake)] == [*expected, "news after:2020-01-01"]


async def test_where_the_operator_does_not_fit_the_hits_are_filtered(service, fake):
    dates = {"new": f"{days_ago(7)}T00:00:00+08:00", "old": f"{days_ago(8)}T00:00:00+08:00", "undated": None}
    results = [{"url": f"https://example.com/{name}", "date": date} for name, date in dates.items()]
    fake.ask("set", raw={"dated": json.dumps({"results": results})})
    client, query = Client(service.url), "mock-raw=dated ".ljust(120, "x")
    week, day = await client.search(query, freshness="week"), await client.search(query, freshness="day")
    assert re.findall("^URL: (.*)", week.text, re.M) == ["https://example.com/new"]
    assert "2 hits were dropped" in week.text
    assert (day.is_error, "No hits are left" in day.text) == (False, True)
    assert {body["query"] for body in sent(fake)} == {query}


async def test_a_profiles_output_limit_binds_results_and_descriptions(app):
    service = app(profiles(alice={"max_output_chars": 1200}, bob={"max_output_chars": 90000}))
    for name, limit in (("alice", 1200), ("bob", 20000)):
        client = Client(service.url, name)
        text = (await client.fetch("mock-chars=90000", max_chars=80000)).text
        assert 0.6 * limit < len(text) <= limit
        assert re.search(r"offset=\d+$", text)
        assert f"at most {limit}" in (await client.send(message("tools/list"))).body.decode()


async def test_two_urls_in_one_string_are_refused_for_free(service, fake):
    answer = await Client(service.url).call("fetch", {"url": "https://example.com/a, https://example.com/b"})
    assert (answer.outcome, fake.ask()["requests"]) == ("bad_argument", 0)
