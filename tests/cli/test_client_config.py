import json
import re
import shlex
import subprocess
import tomllib

import pytest
import yaml

from deepseek_search_mcp.cli.client_config import Client, entry, server_name
from tests.support.programs import ROOT
from tests.support.service import command

URLS = ["https://mcp.example.com/deepseek", "http://[::1]:18082/deepseek?a=\"b\"&c='d' #$(x)\\😀"]


def parse(client, text):
    """The server's name, URL and reference to its token."""
    if client == "claude-code":
        script = 'claude() { printf "%s\\n" "$@"; }; ' + text
        *_, name, url, _, header = subprocess.check_output(["sh", "-c", script], text=True).splitlines()
        assert shlex.split(text)[:3] == ["claude", "mcp", "add"]
        return name, url, header
    (servers,) = {"hermes": yaml.safe_load, "codex": tomllib.loads}.get(client, json.loads)(text).values()
    ((name, server),) = servers.items()
    token = server.get("bearer_token_env_var") or server["headers"]["Authorization"]
    return name, server["httpUrl" if client == "gemini" else "url"], token


@pytest.mark.parametrize("client", Client)
@pytest.mark.parametrize("url", URLS)
@pytest.mark.parametrize("profile", ["alice", "张三", "a.b-c", "no", "x" * 64])
def test_each_entry_parses_in_its_format(client, url, profile):
    text, advice = entry(client, url, profile)
    name, parsed_url, token = parse(client, text)
    assert parsed_url == url
    assert re.fullmatch("[a-z0-9_]{9,40}", name)
    assert re.search("MCP_[A-Z0-9_]+_TOKEN|<token>", token)[0] in advice


def test_each_profile_has_a_server_name_of_its_own():
    names = ["a.b", "a-b", "a_b", "A_b", "张三", "李四"]
    assert len(set(map(server_name, names))) == len(names)


def test_the_entry_is_alone_on_stdout_and_matches_the_example():
    done = command("client-config", "Hermes", "--url", URLS[0], "--profile", "alice")
    example = (ROOT / "ops/hermes-config.example.yaml").read_text()
    assert yaml.safe_load(re.sub("(?i)_alice", "", done.stdout)) == yaml.safe_load(example)
    assert "~/.hermes/config.yaml" in done.stderr
    assert command("client-config", "codex", "--url", "mcp.example.com", "--profile", "a").returncode == 2
