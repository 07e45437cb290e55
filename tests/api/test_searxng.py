"""SearXNG's routes."""

import asyncio
import base64
import json
from urllib.parse import urlencode

import pytest

from deepseek_search_mcp.api.searxng.errors import STATUSES
from deepseek_search_mcp.api.tavily import errors as tavily_errors
from tests.support.accounts import finish, held_searches
from tests.support.client import Client, start
from tests.support.service import profiles, token
from tests.support.tavily import MARK, Tavily, sent
from tests.support.waiting import until

pytestmark = pytest.mark.anyio
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture
def searxng(app):
    return lambda tokens=None, **settings: app(tokens, MCP_SEARXNG_API="true", **settings)


def get(service, path="/search", headers=None, method="GET", **parameters):
    return Client(f"{service.url}/searxng{path}?{urlencode(parameters)}").send(None, headers, method)


def basic(login):
    return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}


async def test_it_is_off_by_default(service):
    assert (await get(service, q="a")).status == 404


async def test_each_path_takes_a_get_or_a_form(searxng, fake):
    service = searxng()
    for path in ("", "/", "/search"):
        form = await Client(f"{service.url}/searxng{path}").send(urlencode({"q": "弹簧 a+b"}), FORM)
        answer = await get(service, path, q="弹簧 a+b", format="html", engines="google", safesearch=2)
        assert (answer.json, answer.headers["cache-control"]) == (form.json, "no-store")
    assert {body["query"] for body in sent(fake)} == {"弹簧 a+b"}
    assert (answer.json["query"], answer.json["number_of_results"], answer.json["suggestions"]) == ("弹簧 a+b", 10, [])
    assert list(answer.json["results"][0]) == [
        *("url", "title", "content", "score", "publishedDate", "engine", "engines", "category")
    ]


async def test_a_result_has_a_title_and_the_sentences_that_answer(searxng, fake):
    summary = " ".join(f"Reading {number} was filed." for number in range(200)) + " The quokka naps."
    fake.ask(
        "set",
        script="mock-raw=x",
        raw={"x": json.dumps({"results": [{"url": "https://a.example/", "summary": summary}]})},
    )
    (result,) = (await get(searxng(), q="quokka")).json["results"]
    assert (result["title"], len(result["content"]) <= 800, result["content"][-16:]) == (
        "a.example",
        True,
        "The quokka naps.",
    )


async def test_parameters_become_operators(searxng, fake):
    service = searxng()
    await get(service, q="哨兵", time_range="week", language="zh-CN", pageno=1)
    await get(service, q="word " * 40, time_range="None", language="auto", pageno="")
    first, second = (body["query"] for body in sent(fake))
    assert (first[:9], first[-8:], second) == ("哨兵 after:", " lang:zh", ("word " * 25).strip())


async def test_what_is_free(searxng, fake):
    service = searxng()
    assert (await get(service, q="a", pageno=2)).json["results"] == []
    assert (await get(service, "/config")).json["engines"][0]["name"] == "deepseek"
    assert (await get(service, method="HEAD", q="a")).status == 200
    assert [(await get(service, **parameters)).status for parameters in ({}, {"q": " "})] == [400, 400]
    assert (await get(service, method="PUT", q="a")).headers["allow"] == "GET, POST"
    assert fake.ask()["requests"] == 0


async def test_where_the_token_may_be(searxng, fake):
    service, secret, none = searxng(MCP_TAVILY_API="true"), token("bob"), {"Authorization": None}
    for headers in (basic(f"any:{secret}"), basic(f":{secret}"), none | {"X-API-Key": secret}):
        assert (await get(service, headers=headers, q=MARK)).status == 200
    for headers in (none, basic(secret), basic("a:é"), {"Authorization": "Basic !é"}, none | {"X-API-Key": MARK}):
        refused = await get(service, headers=headers, q=MARK, token=secret, api_key=secret)
        assert (refused.status, refused.headers["www-authenticate"], list(refused.json)) == (401, "Bearer", ["error"])
    assert (await Client(service.url).ping(headers=basic(f"any:{secret}"))).status == 401
    assert (await Tavily(service).post("search", {"query": "a"}, headers=basic(f"any:{secret}"))).status == 401
    assert (fake.ask()["requests"], MARK in service.log) == (3, False)


async def test_a_get_waits_for_its_slot_and_the_policy_holds(searxng, fake, redis_url):
    tokens = profiles("bob", alice={"blocked_sites": ["example.com"]})
    service = searxng(tokens, REDIS_URL=redis_url, MCP_MAX_CONCURRENCY=1)
    held = held_searches(service, 1, "bob")
    await until(lambda: fake.ask()["held"])
    waiting = start(get(service, q="a"))
    await until(service.waiting)
    _, answer = await finish(fake, held + waiting)
    assert (answer.outcome, answer.json["results"], "site policy" in answer.json["notice"]) == ("ok", [], True)


def test_it_has_a_status_for_every_error_that_it_can_meet():
    assert STATUSES.keys() == tavily_errors.STATUSES.keys()


async def test_one_budget_holds_over_all_three_apis(cluster, fake):
    service = cluster(MCP_TAVILY_API="true", MCP_SEARXNG_API="true", MCP_DAILY_BUDGET=0.25)
    ways = (lambda: get(service, q=MARK), Tavily(service, "bob").search, Client(service.url, "carol").search)
    answers = await asyncio.gather(*(call() for call in ways * 40))
    assert sum(answer.outcome == "ok" for answer in answers) == fake.ask()["billed"] == service.ledger()["billed"] == 50
    assert {(answer.outcome, answer.status) for answer in answers[::3]} <= {("ok", 200), ("service_budget", 429)}
