"""Fields of Tavily's requests that decide whether a paid call delivers what was meant."""

import json
from datetime import date

import pytest

from tests.support.accounts import finish
from tests.support.service import profiles
from tests.support.tavily import PAGE, assert_error, sent
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


def serve_hits(fake, *addresses, **fields):
    results = [{"url": f"https://{address}", **fields} for address in addresses]
    fake.ask("set", script="mock-raw=x", raw={"x": json.dumps({"results": results})})


def addresses(answer):
    return [result["url"].removeprefix("https://") for result in answer.json["results"]]


async def test_chunks_per_source_gives_that_many_short_passages_for_the_query(tavily, fake):
    filler = " ".join(f"Reading {number} was taken and filed." for number in range(30))
    text = f"{filler} A quokka naps. {filler.lower().capitalize()} A quokka eats. {filler.upper()}"
    results = [{"url": PAGE, "summary": text}]
    fake.ask("set", script="mock-raw=x", raw={"x": json.dumps({"results": results, "content": text})})
    api = tavily()

    async def texts(**fields):
        search, extract = await api.search("quokka", **fields), await api.extract("a", query="quokka", **fields)
        return [search.json["results"][0]["content"], extract.json["results"][0]["raw_content"]]

    assert await texts() == [text, text]
    for content in await texts(chunks_per_source=2):
        chunks = content.split(" [...] ")
        assert [(len(chunk) <= 500, "quokka" in chunk, chunk in text) for chunk in chunks] == [(True, True, True)] * 2


async def test_days_counts_except_in_a_general_search(tavily, fake):
    api = tavily()
    for fields in ({"topic": "general"}, {"topic": "news"}, {}, {"topic": "general", "time_range": "d"}):
        await api.search("q", days=2, **fields)
    assert ["after:" in body["query"] for body in sent(fake)] == [False, True, True, True]


async def test_included_domains_come_before_the_last_words_up_to_half_the_query(tavily, fake):
    api, query = tavily(), ("word " * 24).strip()
    answer = await api.search(query, include_domains=["docs.example.com"])
    await api.search(query, include_domains=[f"site{number}.example.com" for number in range(4)])
    assert [(body["query"], body["count"]) for body in sent(fake)] == [
        ("word " * 21 + "site:docs.example.com", 5),
        (query, 50),
    ]
    assert "shortened" in answer.json["notice"]


async def test_a_profiles_allowed_sites_become_operators_or_ask_for_more_hits(tavily, fake):
    api = tavily(profiles(alice={"allowed_sites": ["b.example", "a.example"]}))
    for query in ("q", "q site:docs.a.example", "w" * 120):
        await api.search(query)
    assert [(body["query"], body["count"]) for body in sent(fake)] == [
        ("q site:a.example OR site:b.example", 5),
        ("q site:docs.a.example", 50),
        ("w" * 120, 50),
    ]


async def test_a_domains_path_matches_whole_segments(tavily, fake):
    serve_hits(fake, "example.com/index", "example.com/in", "example.com/in/ada", "example.com/in?x=1")
    api = tavily()
    assert len(addresses(await api.search(include_domains=["example.com/in"]))) == 3
    assert addresses(await api.search(exclude_domains=["example.com/in"])) == ["example.com/index"]


async def test_a_blank_or_bad_domain_is_skipped_with_a_notice(tavily, fake):
    serve_hits(fake, "a.example/", "b.example/")
    api = tavily()
    answer = await api.search("q", include_domains=["a.example", " ", "no domain"], exclude_domains=[None])
    assert (addresses(answer), answer.json["notice"]) == (
        ["a.example/"],
        "3 blank or invalid domain entries were skipped.",
    )
    assert len(addresses(await api.search("q", include_domains=["", " "]))) == 2
    assert_error(await api.search("q", include_domains=["", "no domain"]), 400, "bad_argument")
    assert [body["query"] for body in sent(fake)] == ["q site:a.example", "q"]


async def test_preferred_domains_come_first_and_drop_nothing(tavily, fake):
    serve_hits(fake, "a.example/", "b.example/")
    answer = await tavily().search("q", include_domains=["b.example"], include_domains_mode="prefer")
    assert (addresses(answer), sent(fake)[0]["query"]) == (["b.example/", "a.example/"], "q")


async def test_a_language_becomes_an_operator_only_if_it_is_plain(tavily, fake):
    api = tavily()
    cases = {
        ("zh-CN", "redis 哨兵"): " lang:zh",
        ("English", "redis"): " lang:en",
        ("de_DE", "Straße"): " lang:de",
        ("auto", "redis"): "",
        ("all", "redis"): "",
        ("xx", "redis"): "",
        ("en", "哨兵模式"): "",
        ("zh", "redis"): "",
        ("zh", "ラーメン"): "",
        ("en", "redis lang:de"): "",
    }
    for language, query in cases:
        await api.search(query, language=language)
    assert [body["query"] for body in sent(fake)] == [query + added for (_, query), added in cases.items()]


async def test_include_usage_counts_the_paid_calls(tavily):
    api = tavily()
    assert (await api.search(include_usage=True)).json["usage"] == {"credits": 1}
    assert (await api.search("mock-empty", include_usage=True)).json["usage"] == {"credits": 0}
    assert (await api.extract("a", "b", "mock-status=404", include_usage=True)).json["usage"] == {"credits": 2}
    assert "usage" not in (await api.search()).json


async def test_a_bad_date_and_an_empty_period_are_refused_for_free(tavily, fake):
    api = tavily()
    answer = await api.search(start_date="2026-13-45")
    assert "`start_date` must be a date such as 2026-01-31. " in answer.json["detail"]["error"]
    assert_error(await api.search(time_range="week", end_date=str(date(2020, 1, 1))), 400, "bad_argument")
    assert_error(await api.search(start_date="2026-02-01", end_date="2026-01-31"), 400, "bad_argument")
    assert sent(fake) == []


async def test_one_string_with_two_urls_is_two_pages(tavily, fake):
    archived = f"https://web.archive.org/web/2020/{PAGE}c"
    answer = await tavily().post("extract", {"urls": f"{PAGE}a, {PAGE}b。{archived}"})
    expected = [f"{PAGE}a", f"{PAGE}b", archived]
    assert [result["url"] for result in answer.json["results"]] == expected
    assert sorted(body["url"] for body in sent(fake)) == expected


async def test_an_extract_answers_before_its_timeout_and_a_sent_page_runs_on(tavily, fake, redis_url, cache_redis):
    cache = {"MCP_CACHE_SECONDS": 60, "MCP_CACHE_REDIS_URL": cache_redis.url}
    api = tavily(profiles(alice={"max_concurrency": 1}), REDIS_URL=redis_url, MCP_QUEUE_SECONDS=30, **cache)
    await api.extract("fast")
    answer = await api.extract("fast", "1,mock-hold", "2,mock-hold", timeout=2)
    assert (answer.status, addresses(answer)) == (200, ["example.com/fast"])
    assert ["time-out" in failure["error"] for failure in answer.json["failed_results"]] == [True, True]
    await until(lambda: not api.service.waiting())
    await finish(fake, [])
    await until(lambda: len(api.service.events("call")) == 4)
    assert sorted(line["outcome"] for line in api.service.events("call")) == ["cached", "caller_timeout", "ok", "ok"]
    assert api.service.ledger() == {"billed": 2, "cached": 1, "cost": 10000, "saved": 5000}
    again = await api.post("extract", {"urls": sent(fake)[1]["url"]})
    assert (again.outcome, len(sent(fake))) == ("cached", 2)
