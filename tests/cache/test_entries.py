"""What is kept, for whom, and what happens when the cache fails."""

import asyncio
import re

import pytest
import redis

from deepseek_search_mcp.fake import fixtures
from tests.support.client import Client, message, outcomes
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


def dump(server):
    """Every key and value, uncompressed."""
    server.client.config_set("rdbcompression", "no")
    with redis.Redis.from_url(server.url) as raw:
        return b"".join(key + (raw.dump(key) or b"") for key in raw.scan_iter())


@pytest.mark.parametrize("store", ["redis", "embedded"])
async def test_reading_a_long_page_and_asking_three_questions_is_one_request(cached, app, fake, store):
    service = cached() if store == "redis" else app(MCP_CACHE_SECONDS=600)
    client, offset, read = Client(service.url), 0, ""
    while offset is not None:
        text = (await client.fetch("mock-chars=200000", offset=offset)).text
        assert bool(re.search(r"^\[From the cache, \d+ s old\.\]$", text, re.M)) == (offset > 0)
        read += text.split("\n\n", 1)[1].rsplit("\n\n", 1)[0]
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)$", text)) else None
    assert read == fixtures.prose(200000)
    for question, answer in (
        ("tension 1000", "about 1000 hours"),
        ("温度 2003", "2003 摄氏度"),
        ("chart 42", "no. 42 "),
    ):
        assert answer in (await client.fetch("mock-chars=200000#part", question=question)).text
    assert fake.ask()["requests"] == 1


async def test_a_repeated_search_is_a_saving_even_with_the_budget_spent(cached, fake):
    service = cached(MCP_DAILY_BUDGET="0.005")
    client = Client(service.url)
    first, again, shorter = await client.search(), await client.search(), await client.search(max_chars=900)
    assert [first.outcome, again.outcome, shorter.outcome] == ["ok", "cached", "cached"]
    assert re.findall("^URL.*", again.text, re.M) == re.findall("^URL.*", first.text, re.M)
    assert (await client.search(count=11)).outcome == "service_budget"
    (row,) = service.usage()
    assert (row["billed"], row["cached"], row["cost"], row["saved"]) == (1, 2, "0.005", "0.01")
    tools = (await client.send(message("tools/list"))).json["result"]["tools"]
    assert "further offsets and questions on it are free" in tools[1]["description"]


async def test_an_entry_answers_the_same_query_in_another_form_or_with_less(cached, fake):
    client = Client(cached().url)
    await client.search("Redis OR  Valkey", count=8, need_content=True)
    smaller = await client.search(" redis OR valkey", count=3)
    assert (smaller.outcome, smaller.text.count("\nURL: "), "Page text" in smaller.text) == ("cached", 3, False)
    assert (await client.search("REDIS OR VALKEY", count=5, need_content=True)).outcome == "cached"
    assert outcomes([await client.search("redis or valkey", count=3), await client.search("redis OR valkey")]) == {
        "ok": 2
    }
    assert (await client.search("redis or valkey", count=3, need_content=True)).outcome == "ok"
    assert fake.ask("seen")["seen"][0]["body"]["query"] == "Redis OR  Valkey"


async def test_tracking_parameters_do_not_make_another_page(cached, fake):
    client = Client(cached().url)
    paths = ["p?id=1&utm_source=a", "p?id=1", "p?gclid=b&id=1", "p?id=2"]
    assert [(await client.fetch(path)).outcome for path in paths] == ["ok", "cached", "cached", "ok"]
    assert fake.ask("seen")["seen"][0]["body"]["url"].endswith(paths[0])


async def test_entries_expire_and_failures_are_not_kept(cached, cache_redis, fake):
    client = Client(cached(MCP_CACHE_SECONDS=1).url)
    fake.ask("set", script="mock-status=500")
    assert (await client.search()).outcome == "upstream_failed"
    fake.ask("set", script="")
    assert (await client.search()).outcome == "ok"
    await until(lambda: not any(re.search("[0-9a-f]{64}$", key) for key in cache_redis.client.scan_iter()))
    assert (await client.search()).outcome == "ok"


@pytest.mark.parametrize(
    ("scope", "second", "rescue"), [("", "ok", "page_unreadable"), ("shared", "cached", "rescued")]
)
async def test_entries_are_private_unless_shared(cached, scope, second, rescue):
    service = cached(MCP_CACHE_SCOPE=scope)
    alice, bob = Client(service.url), Client(service.url, "bob")
    await alice.search()
    await alice.fetch()
    assert outcomes([await bob.search(), await bob.fetch()]) == {second: 2}
    await alice.search(need_content=True)
    assert (await bob.call("fetch", {"url": "https://docs.example.com/widgets/2#mock-status=404"})).outcome == rescue


async def test_page_text_from_a_search_rescues_a_page_that_cannot_be_fetched(cached, fake):
    client, page = Client(cached().url), {"url": "https://DOCS.example.com/widgets/1", "max_chars": 3000}
    await client.search(need_content=True)
    fake.ask("set", script="mock-status=402")
    assert (await client.call("fetch", page)).outcome == "no_balance"
    fake.ask("set", script="mock-status=404")
    rescued, further = await client.call("fetch", page), await client.call("fetch", page | {"offset": 2000})
    assert (rescued.outcome, rescued.is_error, further.outcome) == ("rescued", False, "cached")
    assert fixtures.prose(8000, 1000)[:1000] in rescued.text
    assert all("its text from a search" in answer.text for answer in (rescued, further))
    assert (await client.fetch()).outcome == "page_unreadable"
    assert fake.ask()["requests"] == 4


@pytest.mark.parametrize("seconds", [600, 0])
async def test_no_key_names_a_query_and_only_the_cache_holds_text(cached, own_redis, cache_redis, seconds):
    client = Client(cached(MCP_CACHE_SECONDS=seconds).url)
    await client.search("zqmarker", need_content=True)
    await client.fetch("zqmarker")
    assert not re.search(b"zqmarker|MOCK FIXTURE|example", dump(own_redis))
    keys = cache_redis.client.keys()
    assert all(re.fullmatch(r"test-\w+:v1:\{cache\}:[0-9a-f:]+", key) for key in keys)
    assert all(cache_redis.client.pttl(key) != -1 for key in keys)
    assert b"MOCK FIXTURE" in dump(cache_redis) if seconds else keys == []


@pytest.mark.parametrize("fault", ["full", "frozen", "gone"])
async def test_calls_go_on_without_a_failed_cache(cached, cache_redis, fake, fault):
    service = cached()
    client = Client(service.url)
    await client.search()
    {
        "full": lambda: cache_redis.client.config_set("maxmemory", 1),
        "frozen": cache_redis.freeze,
        "gone": cache_redis.stop,
    }[fault]()
    assert outcomes([await client.search(), await client.search(need_content=True), await client.fetch()]) == {"ok": 3}
    assert (await client.fetch("mock-status=404")).outcome == "page_unreadable"
    assert service.http.get("/readyz").status_code == 200
    assert service.ledger() == {"billed": 4, "free": 1, "cost": 20000}


async def test_an_entry_that_cannot_be_read_is_a_miss(cached, cache_redis):
    client, store = Client(cached(MCP_WORKERS=1).url), cache_redis.client
    await client.search()
    count_key, key = sorted((key for key in store.scan_iter() if re.search("[0-9a-f]{64}$", key)), key=store.strlen)
    store.set(count_key, "many")
    for garbage in (b"\xff\x00", "", "{}", "[1, []]", '[1, [{"title": 5}]]', "[NaN, [1]]", store.get(key)[:500]):
        store.set(key, garbage)
        assert (await client.search()).outcome == "ok"
    store.delete(key)
    store.rpush(key, "a list")
    store.rpush(f"{key}:leader", "a list")
    assert (await client.search()).outcome == "ok"


async def test_a_burst_on_a_large_cached_page_buys_it_once(cached, fake):
    client = Client(cached().url)
    answers = await asyncio.gather(*(client.fetch("mock-emoji,mock-chars=1700000") for _ in range(30)))
    assert (outcomes(answers), fake.ask()["requests"]) == ({"ok": 1, "cached": 29}, 1)
