"""Each client's entry for the service."""

import json
import re
import shlex
from enum import StrEnum

from ada_url import URL

from ..auth.profiles import digest, normal_name
from ..config.secret import ConfigError

TIMEOUT_SECONDS = 90  # past nginx's 60, so that the client hears the service's own answer


class Client(StrEnum):
    HERMES = "hermes"
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    CURSOR = "cursor"
    VSCODE = "vscode"
    GEMINI = "gemini"
    OPENCODE = "opencode"


def check_url(text: str) -> str:
    try:
        url = URL(text)
    except ValueError:
        url = None
    if not url or url.protocol not in ("http:", "https:") or url.username or url.password or not text.isprintable():
        raise ConfigError("--url: give the whole URL, such as https://mcp.example.com/deepseek, with no password.")
    return text.strip()


def server_name(profile: str) -> str:
    """One for each profile: a Hermes that serves several has shared the token between servers of one name."""
    try:
        profile = normal_name(profile)
    except ValueError as error:
        raise ConfigError(f"--profile: {error}.") from None
    slug = re.sub("[^a-z0-9]+", "_", profile.lower())[:24].strip("_")
    return "_".join(filter(None, ("deepseek", slug, "" if slug == profile else digest(profile)[:4])))


def hermes_entry(name: str, url: str, token: str) -> str:
    return f"""\
mcp_servers:
  {name}:
    url: {_quote(url)}
    headers:
      Authorization: {_quote(f"Bearer {token}")}
    timeout: {TIMEOUT_SECONDS}
    connect_timeout: 30
    supports_parallel_tool_calls: true
    sampling: {{enabled: false}}
    elicitation: {{enabled: false}}
    tools: {{include: [search, fetch], resources: false, prompts: false}}"""


def entry(client: Client, url: str, profile: str) -> tuple[str, str]:
    """The entry, and what to do with it."""
    url, name = check_url(url), server_name(profile)
    variable = f"MCP_{name.upper()}_TOKEN"
    export = f"Set {variable} to the profile's token in the environment that starts the client."

    def as_json(section: str, token: str, **fields: object) -> str:
        server = {**fields, "headers": {"Authorization": f"Bearer {token}"}}
        return json.dumps({section: {name: server}}, indent=2, ensure_ascii=False)

    match client:
        case Client.HERMES:
            return hermes_entry(name, url, f"${{{variable}}}"), (
                "Merge this into ~/.hermes/config.yaml, or ~/.hermes/profiles/<name>/config.yaml.\n"
                f"Put {variable}=<the profile's token> in the .env beside it."
            )
        case Client.CLAUDE_CODE:
            command = ["claude", "mcp", "add", "--scope", "user", "--transport", "http", name, url]
            command += ["--header", f"Authorization: Bearer ${{{variable}}}"]
            return shlex.join(command), f"Run this in a shell; it writes ~/.claude.json.\n{export}"
        case Client.CODEX:
            lines = (f"[mcp_servers.{name}]", f"url = {_quote(url)}", f'bearer_token_env_var = "{variable}"')
            return "\n".join(
                (*lines, f"tool_timeout_sec = {TIMEOUT_SECONDS}")
            ), f"Add this to ~/.codex/config.toml.\n{export}"
        case Client.CURSOR:
            return as_json(
                "mcpServers", f"${{env:{variable}}}", url=url
            ), f"Merge this into ~/.cursor/mcp.json.\n{export}"
        case Client.VSCODE:
            text = as_json("servers", f"${{env:{variable}}}", type="http", url=url)
            return text, f"Merge this into .vscode/mcp.json.\n{export}"
        case Client.GEMINI:
            text = as_json("mcpServers", "<token>", httpUrl=url, timeout=TIMEOUT_SECONDS * 1000)
            return (text, "Merge this into ~/.gemini/settings.json, with the profile's token in place of <token>.")
        case Client.OPENCODE:
            text = as_json("mcp", f"{{env:{variable}}}", type="remote", url=url, oauth=False)
            return text, f"Merge this into ~/.config/opencode/opencode.json.\n{export}"


def _quote(text: str) -> str:
    """A JSON string is also one in YAML and TOML."""
    return json.dumps(text, ensure_ascii=False)
