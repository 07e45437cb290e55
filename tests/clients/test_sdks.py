"""The newer official SDKs, the Inspector and the conformance suite."""

import json
import re
from functools import partial

import pytest

from tests.support.nginx import Nginx
from tests.support.programs import CLIENTS
from tests.support.service import token

BOTH = [("alice", "search"), ("alice", "fetch")]
HEADER = f"Bearer {token('alice')}"
PYTHON = """
import asyncio, json, sys
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

async def main(url, header):
    async with httpx2.AsyncClient(headers={"Authorization": header}) as http:
        async with Client(streamable_http_client(url, http_client=http)) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            found = await client.call_tool("search", {"query": "widgets"})
            page = await client.call_tool("fetch", {"url": "https://example.com/"})
            print(json.dumps([names, found.content[0].text, page.content[0].text]))

asyncio.run(main(*sys.argv[1:]))
"""
TYPESCRIPT = """
const [url, header, options] = process.argv.slice(1);
const client = new Client({name: "test", version: "1"}, JSON.parse(options));
const requestInit = {headers: {Authorization: header}};
await client.connect(new StreamableHTTPClientTransport(new URL(url), {requestInit}));
const names = (await client.listTools()).tools.map(tool => tool.name);
const found = await client.callTool({name: "search", arguments: {query: "widgets"}});
const page = await client.callTool({name: "fetch", arguments: {url: "https://example.com/"}});
console.log(JSON.stringify([names, found.content[0].text, page.content[0].text]));
await client.close();
"""
VERSION_1 = """
import {Client} from "@modelcontextprotocol/sdk/client/index.js";
import {StreamableHTTPClientTransport} from "@modelcontextprotocol/sdk/client/streamableHttp.js";
"""
VERSION_2 = 'import {Client, StreamableHTTPClientTransport} from "@modelcontextprotocol/client";'


def assert_both_tools(printed):
    names, found, page = json.loads(printed)
    assert names == ["search", "fetch"]
    assert "MOCK FIXTURE 10" in found
    assert "widget_tool --fast" in page


def test_python_sdk_2(run, nginx, billed):
    assert_both_tools(run(CLIENTS / "sdk/bin/python", "-c", PYTHON, nginx.url, HEADER))
    assert billed() == BOTH


@pytest.mark.parametrize(
    ("imports", "options"),
    [(VERSION_1, {}), (VERSION_2, {}), (VERSION_2, {"versionNegotiation": {"mode": "auto"}})],
    ids=["1", "2", "2, probing for a newer protocol"],
)
@pytest.mark.npm
def test_typescript_sdk(run, nginx, billed, imports, options):
    script = ("node", "--input-type=module", "-e", imports + TYPESCRIPT)
    assert_both_tools(run(*script, nginx.url, HEADER, json.dumps(options), cwd=CLIENTS))
    assert billed() == BOTH


@pytest.mark.npm
def test_inspector(run, nginx, billed):
    inspector = ("mcp-inspector", "--cli", nginx.url, "--transport", "http", "--header", f"Authorization: {HEADER}")
    for tool, argument in (("search", "query=widgets"), ("fetch", "url=https://example.com/")):
        printed = run(*inspector, "--method", "tools/call", "--tool-name", tool, "--tool-arg", argument)
        assert "MOCK FIXTURE" in json.loads(printed)["content"][0]["text"]
    assert billed() == BOTH


@pytest.fixture
def conformance(run, deployment):
    """The suite cannot send a token, so another location adds one and hands the request to the drop-in."""
    adds_the_token = f"""location = /mcp {{
        proxy_pass http://127.0.0.1:$server_port/deepseek;
        proxy_set_header Host $http_host;
        proxy_set_header Authorization "{HEADER}";
        proxy_intercept_errors off;
    }}"""
    with Nginx.host(deployment.port, extra=adds_the_token) as nginx:
        url = nginx.plain_url.replace("/deepseek", "/mcp")
        yield partial(run, "conformance", "server", "--url", url, "--scenario")


@pytest.mark.parametrize("scenario", ["server-initialize", "ping", "tools-list"])
@pytest.mark.npm
def test_conformance(conformance, scenario):
    assert "Passed: 1/1, 0 failed" in conformance(scenario)


@pytest.mark.npm
def test_conformance_rebinding_fails_only_for_its_http_origin(conformance):
    """The scenario is for servers with no token and no TLS. It wants an Origin served that is not listed."""
    printed = conformance("dns-rebinding-protection", status=1)
    assert re.search("localhost-host-rebinding-rejected.*SUCCESS", printed)
    assert "valid localhost Host/Origin headers, got 403" in printed
