import ast
import io
import json
import re
import shlex
import subprocess
import tomllib

import pytest
import yaml
from dotenv import dotenv_values

from deepseek_search_mcp.cli.client_config import entry, server_name
from deepseek_search_mcp.cli.client_entries import CLIENTS
from deepseek_search_mcp.cli.web_search_entries import WEB_SEARCH_CLIENTS
from tests.support.programs import ROOT
from tests.support.service import command

URLS = ["https://mcp.example.com/deepseek", "http://[::1]:18082/deepseek?a=\"b\"&c='d' #$(x)\\😀"]


def leaves(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, list) else [value]


def parse(client, text):
    """Every key and value in the entry, as the client would read them."""
    if client in ("claude-code", "curl"):
        script = f'{shlex.split(text)[0]}() {{ printf "%s\\n" "$@"; }}; {text}'
        words = subprocess.check_output(["sh", "-c", script], text=True).splitlines()
        return leaves(json.loads(words[-1])) if client == "claude-code" else words
    if client in ("open-webui-web", "librechat", "gpt-researcher"):
        return [word.partition("=")[2] for word in shlex.split(text.split("# In .env:")[-1])]
    if client in ("dify", "open-webui", "cherry-studio-web", "dify-web", "ragflow", "onyx"):
        return [line.split(": ", 1)[1] for line in text.splitlines()]
    if client == "hermes-web":
        return list(dotenv_values(stream=io.StringIO(text.split("\n\n")[1])).values())
    if text.startswith("import "):
        return [node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant)]
    parsers = dict.fromkeys(("hermes", "litellm", "deerflow"), yaml.safe_load) | {"codex": tomllib.loads}
    return leaves(parsers.get(client, json.loads)(text))


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("url", URLS)
def test_each_entry_parses_in_its_format_and_says_where_the_token_goes(client, url):
    for profile in ("alice", "张三", "a.b-c", "no", "x" * 64):
        text, advice = entry(client, url, profile)
        login = url.replace("://", "://any:<token>@")
        assert {url, f"{url}/search", f"{url}/searxng", f"{login}/searxng"} & set(parse(client, text))
        assert re.fullmatch("[a-z0-9_]{9,40}", server_name(profile))
        assert re.search("MCP_[A-Z0-9_]+_TOKEN|<token>", text)[0] in advice


# These have no time-out in a server's entry.
NO_TIME_OUT = {"cursor", "vscode", "claude-desktop", "open-webui", *WEB_SEARCH_CLIENTS}


@pytest.mark.parametrize("client", sorted(CLIENTS.keys() - NO_TIME_OUT))
def test_the_time_out_is_raised(client):
    assert {90, 90000, "90"} & set(parse(client, entry(client, URLS[0], "alice").text))


def test_a_server_can_be_given_a_name():
    assert "--name" in entry("hermes", URLS[0], "张三").advice
    assert "Bearer ${MCP_ZHANG_SAN_TOKEN}" in parse("hermes", entry("hermes", URLS[0], "张三", "zhang-san").text)
    assert "deepseek-alice" in parse("gemini", entry("gemini", URLS[0], "alice").text)
    assert command("client-config", "codex", "--url", URLS[0], "--profile", "a", "--name", "a]b").returncode == 2


def test_each_profile_has_a_server_name_of_its_own():
    names = ["a.b", "a-b", "a_b", "A_b", "张三", "李四"]
    assert len(set(map(server_name, names))) == len(names)
    long_names = [f"department_of_search_{ending}" for ending in ("a", "b", "with_a_longer_name")]
    identifiers = {parse("dify", entry("dify", URLS[0], name).text)[1] for name in long_names}
    assert [len(identifier) for identifier in identifiers] == [24] * 3


def test_the_entry_is_alone_on_stdout_and_matches_the_example():
    done = command("client-config", "Hermes", "--url", URLS[0], "--profile", "alice")
    example = (ROOT / "ops/hermes-config.example.yaml").read_text()
    assert yaml.safe_load(re.sub("(?i)_alice", "", done.stdout)) == yaml.safe_load(example)
    assert "~/.hermes/config.yaml" in done.stderr
    assert command("client-config", "codex", "--url", "mcp.example.com", "--profile", "a").returncode == 2
