"""Claude Code and Codex, each with the entry that `client-config` prints."""

import json
import subprocess

import pytest

from tests.support.service import command, token

pytestmark = pytest.mark.npm
TOKEN = {"MCP_DEEPSEEK_ALICE_TOKEN": token("alice")}


def entry(client, url):
    return command("client-config", client, "--url", url, "--profile", "alice").stdout


def test_claude_code_connects(run, nginx, tmp_path):
    """It calls a tool only for a model."""
    run("sh", "-c", entry("claude-code", nginx.url), **TOKEN)
    assert token("alice") not in (tmp_path / ".claude.json").read_text()
    assert " Connected" in run("claude", "mcp", "list", **TOKEN)
    assert " Connected" not in run("claude", "mcp", "list", MCP_DEEPSEEK_ALICE_TOKEN="wrong")


def test_codex_calls_both_tools(env, nginx, billed, tmp_path):
    (tmp_path / ".codex").mkdir()
    (tmp_path / ".codex/config.toml").write_text(entry("codex", nginx.url))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(["codex", "app-server"], env=env | TOKEN, cwd=tmp_path, **pipes) as codex:

        def ask(method, **params):
            print(json.dumps({"id": 1, "method": method, "params": params}), file=codex.stdin)
            answer = next(line for line in map(json.loads, codex.stdout) if line.get("id") == 1)
            assert "result" in answer, answer
            return answer["result"]

        ask("initialize", clientInfo={"name": "test", "version": "1"})
        (server,) = ask("mcpServerStatus/list")["data"]
        assert server["tools"].keys() == {"search", "fetch"}
        where = {"threadId": ask("thread/start")["thread"]["id"], "server": "deepseek_alice"}
        for tool, arguments in (("search", {"query": "widgets"}), ("fetch", {"url": "https://example.com/"})):
            result = ask("mcpServer/tool/call", **where, tool=tool, arguments=arguments)
            assert "MOCK FIXTURE" in result["content"][0]["text"]
    assert billed() == [("alice", "search"), ("alice", "fetch")]
