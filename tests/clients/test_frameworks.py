"""LangChain, the OpenAI Agents SDK, Tavily's clients and curl, each with the entry that `client-config` prints."""

import pytest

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
        f"print(({wait}client.extract(['https://example.com/'], timeout=90))['results'][0]['raw_content'])",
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


def test_curl(run, entry, nginx):
    assert "MOCK FIXTURE 2" in run("sh", "-c", entry("curl"), CURL_CA_BUNDLE=nginx.ca_file, **TOKEN)
