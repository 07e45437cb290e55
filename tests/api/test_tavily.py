"""The Tavily-compatible routes."""

import asyncio
import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.accounts import finish
from tests.support.client import Client, start
from tests.support.service import NEAR_NOON, profiles, token
from tests.support.tavily import MARK, PAGE, Tavily, assert_error, sent
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


async def test_the_routes_are_off_by_default(service):
    assert [(await Tavily(service).post(route, {})).status for route in ("search", "extract")] == [404, 404]


async def test_a_token_in_the_body_works_on_these_routes_alone(tavily, fake):
    api, anonymous = tavily(), {"Authorization": None}
    body = {"query": "q", "api_key": token("bob")}
    assert (await api.post("search", body, headers=anonymous)).status == 200
    assert api.service.events("call")[0]["profile"] == "bob"
    assert (await Client(api.service.url).send(body, anonymous)).status == 401
    assert_error(await api.post(f"search?api_key={token('bob')}", {"query": "q"}, headers=anonymous), 401, "no_token")
    for bad in (MARK, "", 5, ["x"], "\ud83d"):
        assert_error(await api.post("search", body | {"api_key": bad}, headers=anonymous), 401, "bad_token")
    assert_error(await api.post("search", body | {"query": "q" * 20000}, headers=anonymous), 413, "body_too_large")
    assert_error(await api.post("search", body, headers={"Origin": "https://other.example"}), 403, "bad_origin")
    assert_error(await api.post("search", None, method="GET"), 405, "bad_method")
    assert fake.ask()["requests"] == 1


async def test_a_search_has_tavilys_fields_and_ignores_unknown_options(tavily):
    api = tavily(MCP_TAVILY_MAX_CHARS=3000)
    document = (await api.search(search_depth="advanced", include_answer=True, topic="news", new_option=1)).json
    assert (document["query"], document["answer"], document["images"], len(document["results"])) == (
        "widgets",
        None,
        [],
        5,
    )
    first = document["results"][0]
    assert list(first) == ["title", "url", "content", "score", "raw_content", "published_date"]
    assert (first["score"], first["raw_content"], first["published_date"]) == (0.796, None, "2026-03-10")
    for form in (True, "markdown", "text"):
        (result,) = (await api.search(include_raw_content=form, max_results="1")).json["results"]
        assert len(result["raw_content"]) <= 3000
        assert result["raw_content"].endswith("has 8000 characters.]")
    empty = await api.search("mock-empty")
    assert (empty.status, empty.outcome, empty.json["results"]) == (200, "no_hits", [])


async def test_filters_become_operators_where_they_fit_and_domains_always_bind(tavily, fake):
    dates = {"a.example/x": "2026-02-01", "ads.a.example/": "2026-02-01", "nota.example/": "2026-02-01"}
    dates |= {"b.example/docs/old": "2025-01-01", "b.example/blog": "2026-02-01"}
    results = [{"url": f"https://{address}", "date": date} for address, date in dates.items()]
    fake.ask("set", script="mock-raw=x", raw={"x": json.dumps({"results": results})})
    api, filters = (
        tavily(),
        {"include_domains": ["A.example", "https://b.example/docs/"], "exclude_domains": ["ads.a.example"]},
    )
    filters |= {"start_date": "2026-01-01", "end_date": "2026-03-01"}
    short, long = await api.search("q", **filters), await api.search("word " * 40, **filters)
    await api.search("q", time_range="w")
    await api.search("q", days=3)
    assert [result["url"][8:] for result in short.json["results"]] == ["a.example/x", "b.example/docs/old"]
    assert [result["url"][8:] for result in long.json["results"]] == ["a.example/x"]
    today = datetime.now(ZoneInfo(NEAR_NOON)).date()
    assert [(body["query"], body["count"]) for body in sent(fake)] == [
        ("q site:a.example OR site:b.example/docs after:2026-01-01 before:2026-03-01 -site:ads.a.example", 5),
        ("word " * 18 + "site:a.example OR site:b.example/docs", 50),
        *((f"q after:{today - timedelta(days=days)}", 5) for days in (7, 3)),
    ]


async def test_bad_fields_are_400_and_free(tavily, fake):
    api = tavily()
    bad = [{"query": " "}, {"query": "a\ud83d"}, {"max_results": MARK}, {"start_date": MARK}, {"time_range": MARK}]
    bad += [{"include_domains": [f"{MARK} x"]}, {"exclude_domains": {MARK: 1}}, {"include_raw_content": MARK}]
    for fields in bad:
        assert_error(await api.search(**fields), 400, "bad_argument")
    for body in ([], {}, {"urls": []}, {"urls": [PAGE] * 21}, {"urls": [[MARK]]}):
        assert_error(await api.post("extract", body), 400, "bad_argument")
    assert fake.ask()["requests"] == 0


async def test_extract_pays_once_for_each_page_and_reports_each_failure(tavily, fake):
    api = tavily(profiles(alice={"max_output_chars": 2000, "blocked_sites": ["example.org"]}))
    fake.ask("set", raw={"wall": '{"title": "", "content": "Verify you are human."}'})
    failing = [
        f"{PAGE}mock-status=404",
        f"{PAGE}mock-status=429",
        f"{PAGE}mock-raw=wall",
        "https://example.org/",
        "not a url",
    ]
    answer = await api.post("extract", {"urls": [f"{PAGE}a#part-1", f"{PAGE}a#part-1", "EXAMPLE.com/a", *failing]})
    assert (answer.status, answer.outcome, fake.ask()["requests"]) == (200, "ok", 4)
    assert [result["url"] for result in answer.json["results"]] == [f"{PAGE}a#part-1", "EXAMPLE.com/a"]
    for result in answer.json["results"]:
        assert result["raw_content"].startswith("# MOCK FIXTURE")
        assert result["raw_content"].endswith("has 3000 characters.]")
        assert len(result["raw_content"]) <= 2000
    assert [failure["url"] for failure in answer.json["failed_results"] if failure["error"]] == failing
    logged = [line["outcome"] for line in api.service.events("call")]
    assert logged == ["ok", "page_unreadable", "upstream_throttled", "page_wall", "site_not_allowed", "bad_argument"]
    (result,) = (await api.extract("mock-chars=90000", query="tension 1000")).json["results"]
    assert "about 1000 hours" in result["raw_content"]


async def test_each_url_counts_in_the_window_and_paid_pages_are_delivered(tavily, fake):
    api = tavily(MCP_REQUESTS_PER_MINUTE=3)
    partly, refused = await api.extract(*"abcde"), await api.extract("f")
    assert (len(partly.json["results"]), len(partly.json["failed_results"]), fake.ask()["requests"]) == (3, 2, 3)
    assert_error(refused, 429, "rate_limited")
    assert int(refused.headers["retry-after"]) > 0


async def test_errors_have_tavilys_statuses(tavily, own_redis, fake):
    tokens = profiles("alice", bob={"tools": ["search"], "daily_budget": 0})
    api = tavily(tokens, REDIS_URL=own_redis.url, MCP_BREAKER_FAILURES=1, MCP_MAX_CONCURRENCY=1, MCP_QUEUE_SECONDS=0)
    bob = Tavily(api.service, "bob")
    assert_error(await bob.extract("a"), 403, "tool_not_allowed")
    assert_error(await bob.search(), 432, "profile_budget")
    held = start(api.search("mock-hold"))
    await until(lambda: fake.ask()["held"])
    assert_error(busy := await api.extract("a", "b"), 429, "queue_timeout")
    assert "retry-after" in busy.headers
    await finish(fake, held)
    assert_error(await api.extract("mock-status=402"), 502, "no_balance")
    assert_error(await api.search(f"{MARK} mock-status=500 mock-echo"), 502, "upstream_failed")
    own_redis.client.hset(f"{api.service.base}breaker:search", "until", 2**50)
    assert_error(await api.search(), 503, "breaker_open")
    own_redis.stop()
    assert_error(await api.extract("a"), 503, "redis_down")


async def test_several_extracts_of_one_profile_leave_a_slot_for_anothers_page(tavily, fake, redis_url):
    api = tavily(REDIS_URL=redis_url)
    calls = start(api.extract("first,mock-hold"))
    await until(lambda: fake.ask()["held"] == 1)
    calls += start(api.extract(*(f"{number},mock-hold" for number in range(20))))
    await until(lambda: api.service.waiting() == 15 and fake.ask()["held"] == 6)
    assert (await Client(api.service.url, "bob").fetch()).outcome == "ok"
    assert [len(answer.json["results"]) for answer in await finish(fake, calls)] == [1, 20]


async def test_a_single_extract_gets_every_slot_for_fetches(tavily, fake, redis_url):
    api = tavily(REDIS_URL=redis_url)
    assert (await api.extract("earlier")).status == 200
    calls = start(api.extract(*(f"{number},mock-hold" for number in range(20))))
    await until(lambda: api.service.waiting() == 13 and fake.ask()["held"] == 7)
    assert [len(answer.json["results"]) for answer in await finish(fake, calls)] == [20]


async def test_one_budget_holds_over_both_apis(serve, fake, redis_url):
    service = serve(
        REDIS_URL=redis_url, MCP_WORKERS=3, MCP_TAVILY_API="true", MCP_DAILY_BUDGET=0.25, MCP_QUEUE_SECONDS=60
    )
    api, mcp = Tavily(service), Client(service.url, "bob")
    searches, extracts, calls = await asyncio.gather(
        asyncio.gather(*(api.search(MARK) for _ in range(30))),
        asyncio.gather(*(api.extract(*(f"{MARK}{n}" for n in range(5))) for _ in range(6))),
        asyncio.gather(*(mcp.search() for _ in range(30))),
    )
    delivered = sum(answer.outcome == "ok" for answer in searches + calls)
    delivered += sum(len(answer.json.get("results", [])) for answer in extracts)
    assert delivered == fake.ask()["billed"] == service.ledger()["billed"] == 50
    assert MARK not in service.log
