"""The configuration that each MCP client needs. docs/clients.md says which of them have been run."""

import json
import shlex
from collections.abc import Callable

from ..auth.profiles import digest
from .client_entry import FOR_THE_OPERATOR, REPLACE_TOKEN, TIMEOUT_MS, TIMEOUT_SECONDS, Entry, Server, as_json, quote
from .web_search_entries import WEB_SEARCH_CLIENTS


def _bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


def hermes_yaml(name: str, url: str, token: str) -> str:
    return f"""\
mcp_servers:
  {name}:
    url: {quote(url)}
    headers:
      Authorization: {quote(f"Bearer {token}")}
    timeout: {TIMEOUT_SECONDS}
    connect_timeout: 30
    supports_parallel_tool_calls: true
    sampling: {{enabled: false}}
    elicitation: {{enabled: false}}
    tools: {{include: [search, fetch], resources: false, prompts: false}}"""


def _hermes(server: Server) -> Entry:
    return Entry(
        hermes_yaml(server.name, server.url, f"${{{server.variable}}}"),
        "Merge this into ~/.hermes/config.yaml, or ~/.hermes/profiles/<name>/config.yaml.\n"
        f"Put {server.variable}=<the profile's token> in the .env beside it.",
    )


def _claude_code(server: Server) -> Entry:
    # Without `timeout`, Claude Code gives up after 60 s, and only add-json can set it.
    fields = {"type": "http", "url": server.url, "headers": _bearer(f"${{{server.variable}}}"), "timeout": TIMEOUT_MS}
    return Entry(
        shlex.join(
            ["claude", "mcp", "add-json", "--scope", "user", server.name, json.dumps(fields, ensure_ascii=False)]
        ),
        f"Run this in a shell. It writes ~/.claude.json.\n{server.set_variable}",
    )


def _claude_desktop(server: Server) -> Entry:
    # The header has no space, because Claude Desktop on Windows splits arguments at spaces.
    arguments = ["-y", "mcp-remote", server.url, "--transport", "http-only", "--header", "Authorization:${AUTH_HEADER}"]
    if server.url.lower().startswith("http:"):
        arguments.append("--allow-http")
    bridge = {"command": "npx", "args": arguments, "env": {"AUTH_HEADER": "Bearer <token>"}}
    return Entry(
        as_json(mcpServers={server.name: bridge}),
        f"Merge this into claude_desktop_config.json (Settings, Developer). It needs Node.js.\n{REPLACE_TOKEN}",
    )


def _codex(server: Server) -> Entry:
    return Entry(
        f"[mcp_servers.{server.name}]\nurl = {quote(server.url)}\nbearer_token_env_var = {quote(server.variable)}\n"
        f"tool_timeout_sec = {TIMEOUT_SECONDS}",
        f"Add this to ~/.codex/config.toml.\n{server.set_variable}\n"
        f"{FOR_THE_OPERATOR} Codex cuts a result at 10,000 tokens, which a long Chinese page exceeds. "
        f"Give the profile a lower max_output_chars: token set {server.profile} --max-output-chars 12000",
    )


def _cursor(server: Server) -> Entry:
    fields = {"url": server.url, "headers": _bearer(f"${{env:{server.variable}}}")}
    return Entry(
        as_json(mcpServers={server.name: fields}), f"Merge this into ~/.cursor/mcp.json.\n{server.set_variable}"
    )


def _vscode(server: Server) -> Entry:
    # VS Code does not pass a server with ${input:...} in .vscode/mcp.json on to its Copilot sessions.
    fields = {"type": "http", "url": server.url, "headers": _bearer(f"${{{server.variable}}}"), "tools": ["*"]}
    return Entry(
        as_json(mcpServers={server.name: fields}),
        f"Merge this into ~/.copilot/mcp-config.json, or .mcp.json at the workspace's root.\n{server.set_variable}",
    )


def _gemini(server: Server) -> Entry:
    fields = {"type": "http", "url": server.url, "timeout": TIMEOUT_MS, "headers": _bearer("<token>")}
    name = server.name.replace("_", "-")  # Gemini CLI takes an underscore for the end of the server's name.
    return Entry(as_json(mcpServers={name: fields}), f"Merge this into ~/.gemini/settings.json.\n{REPLACE_TOKEN}")


def _opencode_fields(server: Server, timeout: object) -> dict[str, object]:
    headers = _bearer(f"{{env:{server.variable}}}")
    return {server.name: {"type": "remote", "url": server.url, "oauth": False, "timeout": timeout, "headers": headers}}


def _opencode(server: Server) -> Entry:
    return Entry(
        as_json(mcp=_opencode_fields(server, TIMEOUT_MS)),
        f"Merge this into ~/.config/opencode/opencode.json. For OpenCode 2, ask for opencode2.\n{server.set_variable}",
    )


def _opencode2(server: Server) -> Entry:
    return Entry(
        as_json(mcp={"servers": _opencode_fields(server, {"execution": TIMEOUT_MS})}),
        f"Merge this into OpenCode 2's opencode.json.\n{server.set_variable}",
    )


def _cherry_studio(server: Server) -> Entry:
    fields = {
        "type": "streamableHttp",
        "baseUrl": server.url,
        "timeout": TIMEOUT_SECONDS,
        "headers": _bearer("<token>"),
    }
    return Entry(
        as_json(mcpServers={server.name: fields}),
        f"Import this as JSON in Cherry Studio's MCP settings.\n{REPLACE_TOKEN}\n"
        "Check the header and the time-out afterwards, because some versions drop them on import.",
    )


def _dify(server: Server) -> Entry:
    name = server.name.lower()
    identifier = name if len(name) <= 24 else f"{name[:17]}_{digest(name)[:6]}"  # Dify allows 24 characters.
    return Entry(
        f"Server URL: {server.url}\nName and server identifier: {identifier}\n"
        f"Header: Authorization: Bearer <token>\nTimeout: {TIMEOUT_SECONDS}\nSSE read timeout: {TIMEOUT_SECONDS}",
        f"Enter this in Dify under Tools, MCP, Add MCP Server (HTTP).\n{REPLACE_TOKEN}\n"
        f"A workspace accepts each URL only once. For a second profile in it, add ?{identifier} to the URL.",
    )


def _open_webui(server: Server) -> Entry:
    return Entry(
        f"Type: MCP (Streamable HTTP)\nURL: {server.url}\nID and name: {server.name}\nAuth: Bearer\nKey: <token>",
        f"Enter this in Open WebUI under Admin Settings, External Tools.\n{REPLACE_TOKEN}\n"
        f"If you set AIOHTTP_CLIENT_TIMEOUT_TOOL_SERVER, keep it at {TIMEOUT_SECONDS} or more.",
    )


def _langchain(server: Server) -> Entry:
    code = f"""\
import os

from langchain_mcp_adapters.client import MultiServerMCPClient

client = MultiServerMCPClient({{
    "{server.name}": {{
        "transport": "streamable_http",
        "url": {quote(server.url)},
        "headers": {{"Authorization": "Bearer " + os.environ["{server.variable}"]}},
        "timeout": {TIMEOUT_SECONDS},
        "sse_read_timeout": {TIMEOUT_SECONDS},
    }}
}})"""
    return Entry(
        code,
        f"This needs the package langchain-mcp-adapters. Get the tools with `await client.get_tools()`.\n"
        f"{server.set_variable}\n{FOR_THE_OPERATOR} each call makes three more requests, "
        "so set MCP_HANDSHAKES_PER_MINUTE.",
    )


def _openai_agents(server: Server) -> Entry:
    code = f"""\
import os

from agents.mcp import MCPServerStreamableHttp

server = MCPServerStreamableHttp(
    name="{server.name}",
    params={{
        "url": {quote(server.url)},
        "headers": {{"Authorization": "Bearer " + os.environ["{server.variable}"]}},
        "timeout": {TIMEOUT_SECONDS},
    }},
    client_session_timeout_seconds={TIMEOUT_SECONDS},
    cache_tools_list=True,
)"""
    return Entry(
        code, f"Inside `async with server:`, create `Agent(..., mcp_servers=[server])`.\n{server.set_variable}"
    )


def curl_command(url: str, token: str, query: str = "deepseek") -> str:
    call = {"name": "search", "arguments": {"query": query, "count": 2}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}, separators=(",", ":"))
    return (
        f'curl -sS --max-time {TIMEOUT_SECONDS} {shlex.quote(url)} -H "Authorization: Bearer {token}" '
        f"-H 'Content-Type: application/json' -d {shlex.quote(body)}"
    )


def _curl(server: Server) -> Entry:
    return Entry(curl_command(server.url, f"${server.variable}"), f"This makes one paid search.\n{server.set_variable}")


CLIENTS: dict[str, Callable[[Server], Entry]] = {
    "hermes": _hermes,
    "claude-code": _claude_code,
    "claude-desktop": _claude_desktop,
    "codex": _codex,
    "cursor": _cursor,
    "vscode": _vscode,
    "gemini": _gemini,
    "opencode": _opencode,
    "opencode2": _opencode2,
    "cherry-studio": _cherry_studio,
    "dify": _dify,
    "open-webui": _open_webui,
    "langchain": _langchain,
    "openai-agents": _openai_agents,
    "curl": _curl,
    **WEB_SEARCH_CLIENTS,
}
