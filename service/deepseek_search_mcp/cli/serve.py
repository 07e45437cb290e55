"""The `serve` command, with the demo and the first profile of `ops/run`."""

import json
import os
import secrets
from collections.abc import Mapping
from pathlib import Path

from ..auth.credentials import check_all
from ..auth.profiles import digest
from ..auth.tokens_file import TokensFile
from ..config.misspelt import misspelling_warnings
from ..config.secret import ConfigError, Secret
from ..fake.process import FakeProcess
from ..server import serve
from .client_entries import curl_command, hermes_yaml

# The demo must reach neither DeepSeek, real usage nor the team's alert channel.
_NOT_IN_DEMO = ("DEEPSEEK_API_KEY", "REDIS_URL", "MCP_CACHE_REDIS_URL", "MCP_WORKERS", "MCP_NOTIFY_URLS")


def run(given: Mapping[str, str], demo: bool, state: Path | None) -> None:
    """`state` is the folder in which `ops/run` keeps its profiles."""
    environ, token = dict(given), None
    if demo:
        fake = FakeProcess()
        fake.ask("set", demo=True)
        environ = {name: value for name, value in given.items() if not name.startswith(_NOT_IN_DEMO)} | fake.settings
    if not Secret.find("MCP_TOKENS", environ):
        if state:
            environ["MCP_TOKENS_FILE"] = str(state / "tokens.json")
            token = _first_token(state)
        elif demo:
            token = secrets.token_hex(32)
            environ["MCP_TOKENS"] = json.dumps({"demo": token})
    settings, credentials, errors = check_all(environ)
    if errors:
        raise ConfigError(*errors)
    if not (token and credentials.registry and credentials.registry.identify(digest(token))):
        token = None

    def greet(url: str) -> None:
        if demo or state:
            print(_greeting(url, token, demo, embedded=not settings.redis_url), flush=True)

    serve(settings, misspelling_warnings(given), greet)


def _first_token(state: Path) -> str | None:
    """It is stored as plain text that only its owner can read, so that each start can print a working example."""
    tokens, kept = state / "tokens.json", state / "first-token"
    state.mkdir(mode=0o700, exist_ok=True)
    if not tokens.exists():
        token = TokensFile(Secret("MCP_TOKENS_FILE", tokens)).add("me").token
        with open(kept, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(token)
    return kept.read_text().strip() if kept.exists() else None


def _greeting(url: str, token: str | None, demo: bool, embedded: bool) -> str:
    shown = token or "${MCP_TOKEN}"
    lines = [
        f"\nServing MCP at {url}",
        "This is the demo: every result is a MOCK FIXTURE, and nothing is spent." if demo else "",
        "Without Redis, limits and usage reset on restart." if embedded else "",
        "" if token else "Set MCP_TOKEN to a profile's token for the snippets below.",
        f"\nTry it from another terminal{'' if demo else ' (one paid search)'}:\n",
        f"{curl_command(url, shown, 'parcelq retries' if demo else 'deepseek')} --noproxy '*'",
        "\nFor Hermes, in ~/.hermes/config.yaml:\n",
        hermes_yaml("deepseek", url, shown),
        "\nCtrl-C stops the service.",
    ]
    return "\n".join(filter(None, lines))
