"""Nothing that a caller or DeepSeek wrote reaches a log, a refusal or Redis."""

import asyncio
import json

import pytest

from tests.support.client import Client, message

pytestmark = pytest.mark.anyio
MARK = "zqmarker"
TOKEN, KEY = f"{MARK}-token-".ljust(40, "t"), f"sk-{MARK}-key-".ljust(36, "k") + "zqzq"


async def send_markers(service, fake):
    """Returns the replies that must not repeat a marker."""
    client = Client(service.url, secret=TOKEN)
    refusals = [await client.search(MARK)]  # the fake's 401 quotes the end of the key
    fake.ask("set", keys=[KEY])
    assert (await client.search(MARK, need_content=True)).outcome == "ok"
    assert (await client.fetch(f"{MARK}?{MARK}", question=MARK)).outcome == "ok"
    for body in (
        message(MARK),
        message("tools/call", name=MARK, arguments={MARK: MARK}),
        message("tools/call", name="search", arguments={"query": [MARK, MARK], MARK: 1}),
        message("tools/call", name="search", arguments={f"{MARK}\ud83d": 1}),
        message("tools/call", name="search", arguments=MARK, _meta=MARK),
        message("initialize", clientInfo=MARK),
        {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": [MARK]}},
        {"jsonrpc": "2.0", "id": MARK, "result": {MARK: MARK}},
        {"jsonrpc": MARK},
        f"{{{MARK}",
        MARK.encode() + b"\xff",
        MARK * 3000,
    ):
        refusals.append(await client.send(body, url=f"{service.url}?{MARK}"))
    for header in ("Authorization", "Host", "Origin", "Content-Type", "MCP-Protocol-Version", "X-Request-Id"):
        refusals.append(await client.ping(headers={header: f"Bearer {MARK}"}))
    refusals.append(await client.ping(url=f"{service.origin}/{MARK}"))
    refusals.append(await client.ping(headers={"Connection": "Upgrade", "Upgrade": MARK}))
    for script in ("mock-status=400", "mock-status=404", "mock-status=500", "mock-cut", "mock-drop"):
        refusals += [await call(f"{script},mock-echo,{MARK}") for call in (client.search, client.fetch)]
    reader, writer = await asyncio.open_connection("127.0.0.1", service.port)
    writer.write(f"{MARK} /{MARK} HTTP/9\r\n\r\n".encode())
    garbled = await reader.read()
    writer.close()
    return repr(refusals) + repr(garbled)


@pytest.mark.parametrize("level", ["calls", "errors", "off"])
async def test_markers_reach_no_log_no_refusal_and_not_redis(serve, fake, redis_url, level):
    service = serve({"alice": TOKEN}, DEEPSEEK_API_KEY=KEY, REDIS_URL=redis_url, MCP_LOG=level)
    refusals = await send_markers(service, fake)
    keys = list(service.redis.scan_iter(f"{service.env['MCP_REDIS_PREFIX']}*"))
    stored = repr(keys) + repr([service.redis.hgetall(key) for key in keys if service.redis.type(key) == "hash"])
    assert all(key.startswith(service.base) and service.redis.pttl(key) != -1 for key in keys)
    service.close()
    for text in (refusals, service.log, stored):
        assert MARK not in text
        assert "zqzq" not in text
    events = {json.loads(line)["event"] for line in service.log.splitlines()}
    faults = {"started", "upstream_fault"}
    assert events == {"calls": faults | {"call"}, "errors": faults, "off": set()}[level]


async def test_a_call_is_logged_with_fixed_fields(serve):
    service = serve()
    answer = await Client(service.url, "bob").search("mock-delay=0.05")
    (line,) = service.events("call")
    assert line.pop("time").endswith("+00:00")
    assert line.pop("upstream_ms") > 0
    assert line.pop("queue_ms") >= 0
    assert line == {
        "event": "call",
        "request_id": answer.headers["x-request-id"],
        "profile": "bob",
        "tool": "search",
        "outcome": "ok",
        "status": 200,
        "billed": True,
    }
    assert "reset on restart" in service.events("started")[0]["store"]
