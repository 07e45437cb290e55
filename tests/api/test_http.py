"""Each row of the table in docs/tools.md, "HTTP"."""

import asyncio
import json

import pytest

from tests.support.client import Client, message
from tests.support.service import profiles, token

pytestmark = pytest.mark.anyio
MARK = "zqmarker"
SEARCH = message("tools/call", name="search", arguments={"query": "widgets"})


@pytest.fixture
def client(service):
    return Client(service.url)


def assert_refused(answer, status, outcome, code=-32600):
    assert (answer.status, answer.outcome) == (status, outcome)
    assert answer.headers["content-type"] == "application/json"
    assert answer.json["jsonrpc"] == "2.0"
    assert answer.json["error"]["code"] == code
    assert MARK not in answer.body.decode() + str(answer.headers)


async def raw(service, head, body=b""):
    reader, writer = await asyncio.open_connection("127.0.0.1", service.port)
    lines = ["POST /deepseek HTTP/1.1", "Host: 127.0.0.1", f"Authorization: Bearer {token('alice')}", *head]
    writer.write("\r\n".join([*lines, "Content-Type: application/json", "", ""]).encode() + body)
    reply = await reader.read()
    writer.close()
    await writer.wait_closed()
    return reply.decode()


@pytest.mark.parametrize(
    "path", ["/", "/deepseek/", "/deepseek/mcp", "/DeepSeek", "/.well-known/oauth-protected-resource", "/metrics"]
)
@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_other_paths_are_404_before_any_other_check(service, client, path, method):
    answer = await client.send(None, {"Host": "evil.example"}, method, service.origin + path)
    assert_refused(answer, 404, "not_found")
    assert "location" not in answer.headers


@pytest.mark.parametrize("host", [MARK, "mcp.example:8443", "sub.mcp.example", "127.0.0.1.evil.example", "localhost"])
async def test_unlisted_host_is_421_before_origin_and_token(client, host):
    assert_refused(await client.ping(headers={"Host": host, "Origin": "x", "Authorization": None}), 421, "bad_host")


@pytest.mark.parametrize("host", ["mcp.example", "Mcp.Example:443", "mcp.example:80", "127.0.0.1", "127.0.0.1:9"])
async def test_listed_host_is_served(client, host):
    assert (await client.ping(headers={"Host": host})).json["result"] == {}


@pytest.mark.parametrize("origin", [f"https://{MARK}.example", "http://app.example", "null", ""])
async def test_unlisted_origin_is_403_before_the_token(client, origin):
    answer = await client.ping(headers={"Origin": origin, "Authorization": None})
    assert_refused(answer, 403, "bad_origin")
    assert "access-control-allow-origin" not in answer.headers


async def test_listed_origin_gets_cors_on_preflight_results_and_refusals(client):
    origin = {"Origin": "https://app.example"}
    ask = {**origin, "Authorization": None, "Access-Control-Request-Method": "POST"}
    preflight = await client.send(None, ask, "OPTIONS")
    assert preflight.status == 204
    assert "authorization" in preflight.headers["access-control-allow-headers"]
    assert "mcp-protocol-version" in preflight.headers["access-control-allow-headers"]
    for answer in (preflight, await client.ping(headers=origin), await client.ping(headers=ask)):
        assert answer.headers["access-control-allow-origin"] == "https://app.example"


@pytest.mark.parametrize("method", ["GET", "POST", "DELETE", "OPTIONS", "PUT"])
@pytest.mark.parametrize("header", [None, f"Bearer {MARK}", "Bearer", f"Basic {token('alice')}", token("alice")])
async def test_no_valid_token_is_401_for_any_method(client, method, header):
    answer = await client.send(message("ping"), {"Authorization": header}, method)
    assert_refused(answer, 401, "bad_token" if header else "no_token")
    assert answer.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("scheme", ["bEARER ", "Bearer Bearer", "Bearer  bearer"])
async def test_the_scheme_may_be_in_any_case_or_doubled(client, scheme):
    assert (await client.ping(headers={"Authorization": f"{scheme} {token('alice')}"})).status == 200


async def test_two_tokens_are_no_token(service):
    reply = await raw(service, [f"Authorization: Bearer {token('bob')}", "Connection: close"])
    assert reply.startswith("HTTP/1.1 401")


@pytest.mark.parametrize("method", ["GET", "DELETE", "PUT", "OPTIONS"])
async def test_other_methods_are_405(client, method):
    answer = await client.send(None, {"Accept": "text/event-stream"}, method)
    assert_refused(answer, 405, "bad_method")
    assert answer.headers["allow"] == "POST"


async def test_body_limit_is_exact(client):
    body = json.dumps(message("ping"))
    assert (await client.send(body.ljust(16384))).status == 200
    assert_refused(await client.send(body.ljust(16385)), 413, "body_too_large")


async def test_a_large_body_is_refused_before_it_ends(service):
    assert (await raw(service, ["Content-Length: 999999999"])).startswith("HTTP/1.1 413")
    chunks = (b"1000\r\n" + b" " * 4096 + b"\r\n") * 4 + b"1\r\n \r\n"
    assert (await raw(service, ["Transfer-Encoding: chunked"], chunks)).startswith("HTTP/1.1 413")


async def test_a_body_that_never_ends_is_408(service, monkeypatch):
    monkeypatch.setattr("deepseek_search_mcp.api.body.BODY_SECONDS", 0.2)
    reply = await raw(service, ["Content-Length: 50"], b"{")
    assert reply.startswith("HTTP/1.1 408")
    assert "x-mcp-outcome: body_timeout" in reply


@pytest.mark.parametrize("content_type", [None, "text/plain", f"application/json{MARK}"])
async def test_content_type_must_be_json(client, content_type):
    assert_refused(await client.ping(headers={"Content-Type": content_type}), 400, "bad_content_type")


NESTED = json.dumps(message("ping", x="X"))
NOT_JSON = {
    "empty": b"",
    "text": MARK,
    "not UTF-8": b'{"a":"\xff"}',
    "UTF-16": json.dumps(message("ping")).encode("utf-16"),
    "NaN": NESTED.replace('"X"', "NaN"),
    "deep": NESTED.replace('"X"', "[" * 40 + "]" * 40),
    "very deep": "[" * 16000,
    "endless number": NESTED.replace('"X"', "9" * 9000),
}


@pytest.mark.parametrize("case", NOT_JSON)
async def test_bad_json_is_400(client, case):
    assert_refused(await client.send(NOT_JSON[case]), 400, "bad_json", -32700)


@pytest.mark.parametrize(
    "body",
    [
        [message("ping")],
        [],
        f'"{MARK}"',
        {"id": 1, "method": "ping"},
        {"jsonrpc": "2.0", "id": 1},
        *({**SEARCH, "id": bad} for bad in (None, 1.5, True, [MARK], "\ud83d")),
        {**SEARCH, f"{MARK}\ud83d": 1},
        {**SEARCH, "method": 5},
        {**SEARCH, "params": [MARK]},
        {**SEARCH, "result": {}},
    ],
)
async def test_bad_envelope_is_400(client, fake, body):
    assert_refused(await client.send(body), 400, "bad_envelope")
    assert fake.ask()["requests"] == 0


async def test_over_the_window_tool_calls_get_a_tool_error_and_the_rest_429(app, fake):
    client = Client(app(profiles(alice={"requests_per_minute": 3})).url)
    for uncounted in (client.send(None, method="GET"), client.send("{"), client.send(" " * 20000)):
        assert (await uncounted).status in (405, 400, 413)
    for counted in (message("ping"), message("nothing"), {"jsonrpc": "2.0", "method": "notifications/initialized"}):
        assert (await client.send(counted)).status in (200, 202)
    ping, call = await client.ping(headers={"MCP-Protocol-Version": "2026-07-28"}), await client.search()
    assert_refused(ping, 429, "rate_limited", -32000)
    assert (call.outcome, call.is_error) == ("rate_limited", True)
    assert f"3 requests a minute. Try again in {call.headers['retry-after']} s" in call.text
    assert 1 <= int(ping.headers["retry-after"]) <= 60
    assert fake.ask()["requests"] == 0


@pytest.mark.parametrize("version", ["2026-07-28", MARK])
@pytest.mark.parametrize("body", [message("server/discover"), SEARCH])
async def test_unsupported_version_is_400_so_that_clients_fall_back(client, version, body):
    assert_refused(await client.send(body, {"MCP-Protocol-Version": version}), 400, "bad_version")


@pytest.mark.parametrize("method", [MARK, "resources/read", "server/discover"])
async def test_unknown_method(client, method):
    assert_refused(await client.send(message(method)), 200, "unknown_method", -32601)


async def test_unknown_tool(client):
    assert_refused(await client.send(message("tools/call", name=MARK)), 200, "unknown_tool", -32602)


@pytest.mark.parametrize(
    "body",
    [
        message("tools/call"),
        message("tools/call", name=[MARK]),
        message("tools/call", name="search", arguments=MARK),
        message("initialize", protocolVersion=MARK),
    ],
)
async def test_params_of_the_wrong_shape(client, body):
    assert_refused(await client.send(body), 200, "bad_params", -32602)


@pytest.mark.parametrize("accept", [None, "*/*", "application/json", "application/json, text/event-stream"])
async def test_any_accept_works(client, accept):
    headers = {"Accept": accept, "Content-Type": "Application/JSON; charset=utf-8"}
    assert (await client.ping(headers=headers)).json == {"jsonrpc": "2.0", "id": 1, "result": {}}


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
async def test_initialize_offers_only_tools_and_no_session(client, version):
    hello = message("initialize", protocolVersion=version, capabilities={}, clientInfo={"name": "t", "version": "1"})
    answer = await client.send(hello, {"Mcp-Session-Id": "stale"})
    assert answer.json["result"]["protocolVersion"] == version
    assert {name for name, offer in answer.json["result"]["capabilities"].items() if offer} == {"tools"}
    assert "mcp-session-id" not in answer.headers
    assert answer.outcome == "ok"


async def test_messages_that_need_no_answer_get_202_and_run_nothing(client, fake):
    unanswerable = {key: value for key, value in SEARCH.items() if key != "id"}
    for body in (unanswerable, {"jsonrpc": "2.0", "id": 7, "result": {}}, {"jsonrpc": "2.0", "method": MARK}):
        answer = await client.send(body)
        assert (answer.status, answer.body) == (202, b"")
    assert fake.ask()["requests"] == 0


@pytest.mark.parametrize("request_id", [0, -1, 10**30, "", "七", "_GET_stream"])
async def test_any_valid_id_comes_back(client, request_id):
    assert (await client.send({**SEARCH, "id": request_id})).json["id"] == request_id


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_probes_need_no_token_and_pass_any_host(service, path):
    response = service.http.get(path, headers={"Host": "anything.example"})
    assert (response.status_code, response.json()) == (200, {"status": "ok"})


@pytest.mark.parametrize(
    ("method", "name"),
    [("resources/list", "resources"), ("resources/templates/list", "resourceTemplates"), ("prompts/list", "prompts")],
)
async def test_lists_of_resources_and_prompts_are_empty(client, method, name):
    assert (await client.send(message(method))).json == {"jsonrpc": "2.0", "id": 1, "result": {name: []}}


async def test_handshakes_can_have_an_allowance_of_their_own(app):
    service = app(MCP_REQUESTS_PER_MINUTE=2, MCP_HANDSHAKES_PER_MINUTE=4)
    alice, bob = Client(service.url), Client(service.url, "bob")
    assert [(await alice.search()).outcome for _ in range(3)] == ["ok", "ok", "rate_limited"]
    for client in (alice, bob):
        assert [(await client.ping()).status for _ in range(5)] == [200] * 4 + [429]
    assert (await bob.search()).outcome == "ok"


async def test_loopback_and_extension_origins_can_be_listed(app):
    origins = ["http://localhost:6274", "http://[::1]:80", "chrome-extension://abcdef", "safari-web-extension://AB-12"]
    client = Client(app(MCP_ALLOWED_ORIGINS=",".join(origins)).url)
    for origin in origins:
        origin = origin.removesuffix(":80")
        assert (await client.ping(headers={"Origin": origin})).headers["access-control-allow-origin"] == origin
    for origin in ("http://localhost:6275", "chrome-extension://other"):
        assert (await client.ping(headers={"Origin": origin})).status == 403


async def test_concurrent_requests_with_one_id_each_get_their_own_reply(client):
    hello = message(
        "initialize", protocolVersion="2025-03-26", capabilities={}, clientInfo={"name": "t", "version": "1"}
    )
    calls = [client.search(f"query {number};", count=1) if number % 3 else client.send(hello) for number in range(90)]
    for number, answer in enumerate(await asyncio.gather(*calls)):
        assert (f"query {number};" if number % 3 else "2025-03-26") in answer.body.decode()
