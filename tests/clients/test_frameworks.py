"""Frameworks and apps, each with the entry that `client-config` prints."""

import io

import pytest
import yaml
from dotenv import dotenv_values

from tests.support.programs import CLIENTS
from tests.support.service import command, token

BOTH = [("alice", "search"), ("alice", "fetch")]
TOKEN = {"MCP_DEEPSEEK_ALICE_TOKEN": token("alice")}


@pytest.fixture
def entry(nginx):
    return lambda client: command("client-config", client, "--url", nginx.url, "--profile", "alice").stdout


@pytest.fixture
def python(run):
    def python(environment, code, *lines):
        """Runs the code, and then the lines in a coroutine."""
        main = "".join(f"    {line}\n" for line in lines)
        script = f"{code}\nimport asyncio\nasync def main():\n{main}asyncio.run(main())"
        return run(CLIENTS / environment / "bin/python", "-c", script, **TOKEN)

    return python


def test_langchain_makes_sixty_searches_in_a_row(python, entry, billed):
    printed = python(
        "langchain",
        entry("langchain"),
        "search, fetch = await client.get_tools()",
        "for n in range(60): print(await search.ainvoke({'query': f'query {n}', 'count': 1}))",
        "print(await fetch.ainvoke({'url': 'https://example.com/'}))",
    )
    assert printed.count("MOCK FIXTURE 1: query") == 60
    assert billed() == BOTH[:1] * 60 + BOTH[1:]


def test_the_openai_agents_sdk_calls_both_tools_and_outwaits_a_slow_fetch(python, entry, billed):
    printed = python(
        "agents",
        entry("openai-agents"),
        "async with server:",
        "    print([tool.name for tool in await server.list_tools()])",
        "    print(await server.call_tool('search', {'query': 'widgets'}))",
        "    print(await server.call_tool('fetch', {'url': 'https://example.com/mock-delay=6'}))",
    )
    assert all(words in printed for words in ("['search', 'fetch']", "MOCK FIXTURE 10", "widget_tool --fast"))
    assert billed() == BOTH


@pytest.mark.parametrize("wait", ["", "await "], ids=["sync", "async"])
def test_tavily_python(python, entry, billed, wait):
    code = entry("tavily-python").replace("TavilyClient", "AsyncTavilyClient" if wait else "TavilyClient")
    printed = python(
        "langchain",
        code,
        f"print(({wait}client.search('widgets', include_domains=['example.com']))['results'][0]['title'])",
        f"print(({wait}client.extract(['https://example.com/'], timeout=60))['results'][0]['raw_content'])",
        f"try: {wait}client.search(' ')",
        "except Exception as error: print(type(error).__name__, error)",
    )
    assert all(
        words in printed for words in ("widgets site:example.com", "widget_tool", "BadRequestError Bad argument")
    )
    assert billed() == BOTH


def test_langchain_tavily(python, entry, billed):
    printed = python(
        "langchain",
        entry("langchain-tavily"),
        "print(search.invoke({'query': 'widgets', 'time_range': 'year'})['results'][0]['title'])",
        "print((await extract.ainvoke({'urls': ['https://example.com/']}))['results'][0]['raw_content'])",
    )
    assert all(words in printed for words in ("widgets after:", "widget_tool --fast"))
    assert billed() == BOTH


def test_langchains_searx_wrapper(python, entry, billed):
    printed = python(
        "langchain",
        entry("langchain-searxng"),
        "print(search.results('弹簧 widgets', num_results=3)[2]['title'])",
        "print(search.run('springs', time_range='year'))",
    )
    assert all(words in printed for words in ("MOCK FIXTURE 3: 弹簧 widgets", "widget_tool --fast"))
    assert billed() == BOTH[:1] * 2


def test_agno(python, entry, billed):
    printed = python(
        "langchain",
        entry("agno"),
        "print(tools.web_search_using_tavily('widgets', 2))",
        "print(tools.extract_url_content('https://example.com/'))",
    )
    assert all(words in printed for words in ("MOCK FIXTURE 1: widgets", "widget_tool --fast"))
    assert billed() == BOTH


def test_litellm(run, entry, billed):
    (tool,) = yaml.safe_load(entry("litellm").replace("<token>", token("alice")))["search_tools"]
    script = f"import litellm; print(litellm.search(query='widgets', **{tool['litellm_params']}).results[0].title)"
    printed = run(CLIENTS / "litellm/bin/python", "-c", script, LITELLM_LOCAL_MODEL_COST_MAP="True")
    assert ("MOCK FIXTURE 1: widgets" in printed, billed()) == (True, BOTH[:1])


def test_gpt_researchers_retriever(run, entry, billed):
    settings = dotenv_values(stream=io.StringIO(entry("gpt-researcher").replace("<token>", token("alice"))))
    script = "from gpt_researcher.retrievers import SearxSearch; print(SearxSearch('widgets').search(3))"
    printed = run(CLIENTS / "researcher/bin/python", "-c", script, LITELLM_LOCAL_MODEL_COST_MAP="True", **settings)
    assert (printed.count("https://docs.example.com/widgets/"), billed()) == (3, BOTH[:1])


def test_curl(run, entry, nginx):
    assert "MOCK FIXTURE 2" in run("sh", "-c", entry("curl"), CURL_CA_BUNDLE=nginx.ca_file, **TOKEN)
