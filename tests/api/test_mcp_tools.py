"""The tools' arguments and outcomes, through the real server."""

import asyncio
import json
import re
import socket

import pytest

from deepseek_search_mcp.fake import API_KEY, fixtures
from tests.support.client import Client, sdk_session
from tests.support.service import profiles
from tests.support.waiting import free_port

pytestmark = pytest.mark.anyio
MARK = "zqmarker"
PAGE = "https://example.com/"


@pytest.fixture
def client(service):
    return Client(service.url)


async def test_the_sdk_client_calls_both_tools_as_two_profiles_that_never_mix(app, redis_url):
    service = app(profiles("alice", "bob"), REDIS_URL=redis_url)

    async def work(profile, other, searches):
        claims = {"X-Profile": other, "X-Forwarded-User": other, "Mcp-Session-Id": other}
        async with sdk_session(service.url, profile, claims) as session:
            assert [tool.name for tool in (await session.list_tools()).tools] == ["search", "fetch"]
            for _ in range(searches):
                found = await session.call_tool("search", {"query": profile}, meta={"profile": other})
                assert f"MOCK FIXTURE 1: {profile}" in found.content[0].text
                assert found.structuredContent is None
            assert (await session.call_tool("search", {"query": "", "profile": other})).isError
            assert "MOCK FIXTURE" in (await session.call_tool("fetch", {"url": PAGE})).content[0].text

    await asyncio.gather(work("alice", "bob", 5), work("bob", "alice", 3))
    billed = sorted((row["profile"], row["tool"], row["billed"]) for row in service.usage())
    assert billed == [("alice", "fetch", 1), ("alice", "search", 5), ("bob", "fetch", 1), ("bob", "search", 3)]


BAD_ARGUMENTS = [
    *(
        ("search", {"query": bad}, "`query`")
        for bad in (None, "", " \n\u3000", MARK * 16 + "x", True, [MARK, "b"], "a\ud83d")
    ),
    *(("search", {"query": "q", "count": bad}, "`count`") for bad in (0, 51, True, "five", "51", 1.5, 51.0)),
    *(("search", {"query": "q", "need_content": bad}, "`need_content`") for bad in (1, "true")),
    *(("search", {"query": "q", "max_chars": bad}, "`max_chars`") for bad in (499.5, "long", True)),
    ("search", {"query": "q", "freshness": MARK}, "day, week, month or year"),
    ("search", {}, "`query`"),
    ("fetch", {}, "`url`"),
    *(("fetch", {"url": bad}, "starts with http") for bad in ("not a url", "/etc/hosts", "README.md")),
    ("fetch", {"urls": [PAGE, PAGE + MARK]}, "one call for each"),
    ("fetch", {"url": f"ftp://{MARK}.example/"}, "starts with http"),
    ("fetch", {"url": f"https://example.com/{MARK}\ud83d"}, "`url`"),
    ("fetch", {"url": f"https://me:{MARK}@example.com/"}, "user name or password"),
    ("fetch", {"url": f"http://{MARK}.localhost/"}, "public internet"),
    ("fetch", {"url": PAGE.ljust(8193, "a")}, "8192"),
    ("fetch", {"url": PAGE + "页" * 1000}, "8192"),
    *(("fetch", {"url": PAGE, "offset": bad}, "`offset`") for bad in (-1, "one", True, 0.5)),
    *(("fetch", {"url": PAGE, "question": bad}, "`question`") for bad in (True, [MARK, "b"])),
]


@pytest.mark.parametrize(("tool", "arguments", "rule"), BAD_ARGUMENTS)
async def test_a_bad_argument_is_named_with_its_rule_and_never_sent(client, fake, tool, arguments, rule):
    answer = await client.call(tool, arguments)
    assert (answer.outcome, answer.is_error) == ("bad_argument", True)
    assert rule in answer.text
    assert next(iter(json.loads(answer.text.split("looks like this:")[1]))) == {"search": "query", "fetch": "url"}[tool]
    assert MARK not in answer.text
    assert fake.ask()["requests"] == 0


async def test_arguments_at_their_limits_are_sent_as_they_are(client, fake):
    await client.search("😀" * 128, count=50, need_content=True, max_chars=10**12)
    await client.search("q", count=None, need_content=None, max_chars=None)
    await client.call("fetch", {"url": PAGE.ljust(8192, "a"), "offset": None, "question": "问" * 256})
    await client.call("fetch", {"url": " HTTPS://Example.COM/页 a ", "offset": 0, "question": ""})
    seen = fake.ask("seen")["seen"]
    assert [request["body"] for request in seen] == [
        {"query": "😀" * 128, "count": 50, "need_content": True},
        {"query": "q", "count": 10, "need_content": False},
        {"url": PAGE.ljust(8192, "a")},
        {"url": "https://example.com/%E9%A1%B5%20a"},
    ]
    assert {request["authorization"] for request in seen} == {f"Bearer {API_KEY}"}


async def test_a_whole_number_may_be_written_with_a_point(client, fake):
    assert (await client.search(count=3.0, max_chars=900.0)).outcome == "ok"
    assert (await client.fetch(offset=10.0)).outcome == "ok"
    assert repr(fake.ask("seen")["seen"][0]["body"]["count"]) == "3"


async def test_default_and_largest_lengths(client):
    for most, answer in [
        (2000, await client.search(count=2)),
        (8000, await client.search()),
        (20000, await client.search(count=50)),
        (20000, await client.search(count=3, need_content=True)),
        (20000, await client.fetch("mock-chars=90000")),
        (20000, await client.fetch("mock-chars=90000", max_chars=50000)),
        (4000, await client.fetch("mock-chars=90000", question="widget spring")),
        (500, await client.fetch(max_chars=500)),
    ]:
        assert most * 0.6 < len(answer.text) <= most
        assert answer.json["result"].keys() == {"content", "isError"}


async def test_a_search_shows_each_page_once_with_its_beijing_day(client):
    text = (await client.search("mock-twins", count=3)).text
    assert re.findall("^URL: (.*)", text, re.M) == [f"https://docs.example.com/widgets/{n}" for n in ("1#1", "3")]
    assert "Authority: 3/4 | Published: 2026-03-10 | Site: Example Docs" in text
    assert "low relevance" not in text
    assert "low relevance" in (await client.search("mock-weak")).text


async def test_following_offsets_reads_the_whole_unescaped_page(client):
    offset, read = 0, ""
    while offset is not None:
        text = (await client.fetch("mock-chars=9000", offset=offset, max_chars=2500)).text
        read += text.split("\n\n", 1)[1].rsplit("\n\n", 1)[0]
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)$", text)) else None
    assert read == fixtures.prose(9000)


async def test_unescaping_can_be_turned_off(app):
    answer = await Client(app(DEEPSEEK_UNESCAPE="false").url).fetch()
    assert fixtures.escape(fixtures.prose(3000)) in answer.text


RAW = {
    "html": "<html>Bad gateway</html>",
    "nothing": "",
    "list": "[]",
    "error": '{"error":{"message":"zqmarker"},"results":[],"content":"x"}',
    "shape": '{"results":[1],"content":null}',
    "blank": '{"title":"","content":" \\n"}',
}
# The script, the outcome and isError of a search, those of a fetch, and whether the call is refunded.
FAILURES = [
    ("mock-empty", "no_hits", False, "page_empty", False, True),
    ("mock-status=400", "upstream_rejected", True, "upstream_rejected", True, True),
    ("mock-status=401", "key_refused", True, "key_refused", True, True),
    ("mock-status=401,mock-raw=html", "key_refused", True, "key_refused", True, True),
    ("mock-status=402", "no_balance", True, "no_balance", True, True),
    ("mock-status=403", "upstream_failed", True, "page_denied", False, True),
    ("mock-status=404", "upstream_failed", True, "page_unreadable", False, True),
    ("mock-status=404,mock-raw=nothing", "upstream_blocked", True, "upstream_blocked", True, True),
    ("mock-status=403,mock-raw=html", "upstream_blocked", True, "upstream_blocked", True, True),
    ("mock-status=404,mock-raw=list", "upstream_blocked", True, "upstream_blocked", True, True),
    ("mock-status=429", "upstream_throttled", True, "upstream_throttled", True, True),
    ("mock-status=500", "upstream_failed", True, "page_failed", False, True),
    ("mock-status=500,mock-cut", "upstream_failed", True, "page_failed", False, True),
    ("mock-status=503", "upstream_failed", True, "upstream_failed", True, True),
    ("mock-status=504", "upstream_failed", True, "page_slow", False, True),
    ("mock-status=307", "upstream_failed", True, "upstream_failed", True, True),
    *((f"mock-raw={name}", *["upstream_malformed", True] * 2, False) for name in RAW if name != "blank"),
    ("mock-raw=blank", "upstream_malformed", True, "page_empty", False, False),
    ("mock-cut", "upstream_malformed", True, "upstream_malformed", True, False),
    ("mock-drop", "upstream_malformed", True, "upstream_malformed", True, False),
    ("mock-pad=2097152", "upstream_too_large", True, "page_too_large", False, False),
    ("mock-pad=2097152,mock-plain", "upstream_too_large", True, "page_too_large", False, False),
]


async def test_each_failure_has_its_outcome_its_bill_and_one_request(app, fake, redis_url):
    service = app(REDIS_URL=redis_url, MCP_BREAKER_FAILURES=0)
    client = Client(service.url)
    fake.ask("set", raw=RAW)
    for script, *expected, refunded in FAILURES:
        await client.search()  # leaves a kept-alive connection, on which libraries like to retry
        requests, cost = fake.ask()["requests"], service.ledger()["cost"]
        search, fetch = [await call(f"{script},mock-echo,{MARK}") for call in (client.search, client.fetch)]
        assert [search.outcome, search.is_error, fetch.outcome, fetch.is_error] == expected, script
        assert MARK not in search.text + fetch.text
        assert fake.ask()["requests"] == requests + 2, script
        assert service.ledger()["cost"] == cost + (0 if refunded else 10000), script
    assert service.slots() == 0


async def test_the_size_cap_is_exact(client, fake):
    body = json.dumps({"title": "", "content": "text"})
    fake.ask("set", raw={"page": body})
    assert (await client.fetch(f"mock-raw=page,mock-pad={2**21 - len(body)}")).outcome == "ok"
    assert (await client.fetch(f"mock-raw=page,mock-pad={2**21 - len(body) + 1}")).outcome == "page_too_large"


async def test_lone_surrogates_and_controls_never_reach_the_client(client, fake):
    dirty = "a\ud83d\x00\x1b[0mb"
    hit = dict.fromkeys(("title", "site_name", "summary", "content"), dirty) | {"url": PAGE + dirty}
    fake.ask("set", raw={"dirty": json.dumps({"results": [hit], "title": dirty, "content": dirty})})
    assert (await client.search("mock-raw=dirty", need_content=True)).text.count("a[0mb") == 3  # No repeats.
    assert (await client.fetch("mock-raw=dirty")).text.count("a[0mb") == 2


@pytest.mark.parametrize(("setting", "script"), [("READ", "mock-hold"), ("TOTAL", "mock-drip")])
async def test_our_time_outs_stay_charged(app, fake, redis_url, setting, script):
    service = app(REDIS_URL=redis_url, MCP_WORKERS=1, **{f"DEEPSEEK_{setting}_TIMEOUT": 1})
    client = Client(service.url)
    search, fetch = await asyncio.gather(client.search(script), client.fetch(script))
    assert (search.outcome, search.is_error) == ("upstream_timeout", True)
    assert (fetch.outcome, fetch.is_error) == ("page_timeout", False)
    assert fake.ask()["requests"] == 2
    assert service.ledger() == {"unknown": 2, "cost": 10000}


@pytest.mark.parametrize("stalls", [False, True], ids=["refused", "connect time-out"])
async def test_a_call_that_never_left_is_refunded(app, redis_url, stalls):
    with socket.socket() as mute:  # it never answers a TLS handshake
        mute.bind(("127.0.0.1", port := free_port()))
        if stalls:
            mute.listen()
        settings = {"DEEPSEEK_BASE_URL": f"https://127.0.0.1:{port}", "DEEPSEEK_CONNECT_TIMEOUT": 0.3}
        service = app(REDIS_URL=redis_url, MCP_WORKERS=1, DEEPSEEK_TOTAL_TIMEOUT=500, **settings)
        answer = await Client(service.url).fetch()
    assert (answer.outcome, answer.is_error) == ("upstream_unreachable", True)
    assert service.ledger() == {"free": 1}


async def test_calls_to_deepseek_go_to_the_proxy_and_calls_to_loopback_do_not(serve):
    asked = []

    async def refuse(reader, writer):
        asked.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", port := free_port()):
        proxies = dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY"), f"http://127.0.0.1:{port}")
        assert (await Client(serve(**proxies).url).search()).outcome == "ok"
        assert asked == []
        assert (await Client(serve(DEEPSEEK_BASE_URL="", **proxies).url).search()).outcome == "upstream_unreachable"
    (request,) = asked
    assert request.startswith(b"CONNECT api.deepseek.com:443 ")
    assert API_KEY.encode() not in request


async def test_an_unreadable_arxiv_pdf_names_the_papers_other_addresses(client, fake):
    answer = await client.call("fetch", {"url": "https://arxiv.org/pdf/2401.01234v2.pdf"})
    assert "https://arxiv.org/html/2401.01234v2 or https://arxiv.org/abs/2401.01234v2" in answer.text
    assert (answer.outcome, fake.ask()["requests"]) == ("page_unreadable", 1)
