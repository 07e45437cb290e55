"""The configuration for each app's built-in web search, by Tavily's API or by SearXNG's."""

import shlex
from collections.abc import Callable

from .client_entry import FOR_THE_OPERATOR, REPLACE_TOKEN, Entry, Server, as_json, quote

_NEEDS_SEARXNG_API = f"{FOR_THE_OPERATOR} the service needs MCP_SEARXNG_API=true."
_NEEDS_TAVILY_API = f"{FOR_THE_OPERATOR} the service needs MCP_TAVILY_API=true."


def _hermes_web(server: Server) -> Entry:
    return _tavily(
        "# In ~/.hermes/config.yaml:\nweb:\n  backend: tavily\n\n# In the .env beside it:\n"
        f"TAVILY_BASE_URL={quote(server.base)}\nTAVILY_API_KEY=<token>",
        "This makes Hermes's own web_search and web_extract use the service.",
    )


def _tavily_python(server: Server) -> Entry:
    code = f"""\
import os

from tavily import TavilyClient

client = TavilyClient(os.environ["{server.variable}"], api_base_url={quote(server.base)})"""
    return Entry(
        code,
        f"AsyncTavilyClient takes the same arguments. Pass timeout=60 to `extract`, to wait for slow pages.\n"
        f"{server.set_variable}\n{_NEEDS_TAVILY_API}",
    )


def _langchain_tavily(server: Server) -> Entry:
    code = f"""\
import os

from langchain_tavily import TavilyExtract, TavilySearch

service = {{"tavily_api_key": os.environ["{server.variable}"], "api_base_url": {quote(server.base)}}}
search = TavilySearch(**service)
extract = TavilyExtract(**service)"""
    return Entry(code, f"Give both tools to your agent.\n{server.set_variable}\n{_NEEDS_TAVILY_API}")


def _tavily(text: str, where: str) -> Entry:
    return Entry(text, f"{where}\n{REPLACE_TOKEN}\n{_NEEDS_TAVILY_API}")


def _searxng(text: str, where: str) -> Entry:
    return Entry(text, f"{where}\n{REPLACE_TOKEN}\n{_NEEDS_SEARXNG_API}")


def _searxng_login(server: Server) -> str:
    """These apps have no field for a token, but their HTTP libraries send a URL's password as Basic."""
    return f"{server.base}/searxng".replace("://", "://any:<token>@", 1)


def _variables(**values: str) -> str:
    return "\n".join(f"{name}={shlex.quote(value)}" for name, value in values.items())


def _agno(server: Server) -> Entry:
    code = f"""\
import os

from agno.tools.tavily import TavilyTools

tools = TavilyTools(
    api_key=os.environ["{server.variable}"],
    api_base_url={quote(server.base)},
    include_answer=False,
    enable_extract=True,
)"""
    return Entry(code, f"Give them to your agent. They need tavily-python.\n{server.set_variable}\n{_NEEDS_TAVILY_API}")


def _litellm(server: Server) -> Entry:
    return _tavily(
        "search_tools:\n  - search_tool_name: web\n    litellm_params:\n      search_provider: tavily\n"
        f'      api_base: {quote(server.base)}\n      api_key: "<token>"',
        "Merge this into the proxy's config.yaml. `litellm.search` takes the same three parameters.",
    )


def _open_webui(server: Server) -> Entry:
    engines = {"ENABLE_WEB_SEARCH": "true", "WEB_SEARCH_ENGINE": "tavily", "WEB_LOADER_ENGINE": "tavily"}
    return _tavily(
        _variables(**engines, TAVILY_API_BASE_URL=server.base, TAVILY_API_KEY="<token>"),
        "Put this in Open WebUI's environment. The address cannot be set in its admin panel.",
    )


def _librechat(server: Server) -> Entry:
    urls = {"TAVILY_SEARCH_URL": f"{server.base}/search", "TAVILY_EXTRACT_URL": f"{server.base}/extract"}
    return _tavily(
        "# In librechat.yaml:\nwebSearch:\n  searchProvider: tavily\n  scraperProvider: tavily\n  rerankerType: none\n"
        f"  scraperTimeout: 30000\n\n# In .env:\n{_variables(**urls, TAVILY_API_KEY='<token>')}",
        "This sets LibreChat's web search. List a private host, as host:port, in webSearch.allowedAddresses.",
    )


def _cherry_studio(server: Server) -> Entry:
    return _tavily(
        f"API host: {server.base}\nAPI key: <token>", "Enter this in Cherry Studio under Settings, Web Search, Tavily."
    )


def _openclaw(server: Server) -> Entry:
    plugin = {"enabled": True, "config": {"webSearch": {"baseUrl": server.base, "apiKey": "<token>"}}}
    return _tavily(
        as_json(plugins={"entries": {"tavily": plugin}}, tools={"web": {"search": {"provider": "tavily"}}}),
        "Merge this into OpenClaw's configuration, with its Tavily plugin installed. It refuses a private address.",
    )


def _langchain_searxng(server: Server) -> Entry:
    code = f"""\
import os

from langchain_community.utilities import SearxSearchWrapper

search = SearxSearchWrapper(
    searx_host={quote(f"{server.base}/searxng")},
    headers={{"Authorization": "Bearer " + os.environ["{server.variable}"]}},
)"""
    return Entry(code, f"This needs the package langchain-community.\n{server.set_variable}\n{_NEEDS_SEARXNG_API}")


def _gpt_researcher(server: Server) -> Entry:
    return _searxng(
        _variables(RETRIEVER="searx", SEARX_URL=_searxng_login(server)), "Put this in gpt-researcher's .env."
    )


def _deerflow(server: Server) -> Entry:
    return _searxng(
        "tools:\n  - name: web_search\n    group: web\n    use: deerflow.community.searxng.tools:web_search_tool\n"
        f"    base_url: {quote(_searxng_login(server))}",
        "In DeerFlow's config.yaml, replace the web_search tool with this.",
    )


def _nanobot(server: Server) -> Entry:
    search = {"provider": "searxng", "baseUrl": _searxng_login(server)}
    return _searxng(as_json(tools={"web": {"search": search}}), "Merge this into ~/.nanobot/config.json.")


def _one_field(label: str, where: str) -> Callable[[Server], Entry]:
    return lambda server: _searxng(f"{label}: {_searxng_login(server)}", where)


WEB_SEARCH_CLIENTS: dict[str, Callable[[Server], Entry]] = {
    "hermes-web": _hermes_web,
    "tavily-python": _tavily_python,
    "langchain-tavily": _langchain_tavily,
    "agno": _agno,
    "litellm": _litellm,
    "open-webui-web": _open_webui,
    "librechat": _librechat,
    "cherry-studio-web": _cherry_studio,
    "openclaw": _openclaw,
    "langchain-searxng": _langchain_searxng,
    "gpt-researcher": _gpt_researcher,
    "deerflow": _deerflow,
    "nanobot": _nanobot,
    "dify-web": _one_field("SearXNG base URL", "Enter this in Dify's SearXNG tool. Saving it makes one paid search."),
    "ragflow": _one_field(
        "SearXNG URL", "Enter this in a RAGFlow agent's SearXNG component. It refuses a private address."
    ),
    "onyx": _one_field("Base URL", "Enter this in Onyx under Admin Panel, Web Search, SearXNG."),
}
