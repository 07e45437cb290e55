"""Replies that the fake cannot give, from a bare TCP server."""

import asyncio
import gzip
import tracemalloc

import httpx
import pytest

from deepseek_search_mcp.deepseek.transport import Interruption, Request, Transport
from tests.support.waiting import free_port

pytestmark = pytest.mark.anyio
CAP = 100_000


async def exchange(body, status_line=b"HTTP/1.1 200 OK", encoding=b"identity"):
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"%s\r\nContent-Encoding: %s\r\nContent-Length: %d\r\n\r\n" % (status_line, encoding, len(body)))
        writer.write(body)
        writer.close()

    url = httpx.URL(f"http://127.0.0.1:{free_port()}")
    transport = Transport(url, CAP)
    async with await asyncio.start_server(answer, url.host, url.port):
        reply = await transport.send(
            Request("POST", str(url), {}, None, 30, 30), asyncio.get_running_loop().time() + 30
        )
    await transport.close()
    return reply


async def test_a_reason_phrase_that_is_not_utf8_does_not_lose_the_reply():
    reply = await exchange(b"{}", "HTTP/1.1 200 成功".encode("gbk"))
    assert (reply.status, reply.body, reply.interruption) == (200, b"{}", None)


@pytest.mark.parametrize("layers", [1, 2])
async def test_inflating_stops_at_the_cap(layers):
    body = bytes(40_000_000)
    for _ in range(layers):
        body = gzip.compress(body)
    tracemalloc.start()
    try:
        reply = await exchange(body, encoding=b", ".join([b"gzip"] * layers))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(reply.body) <= CAP + 1
    assert peak < 5_000_000
    assert reply.interruption is (Interruption.TOO_LARGE if layers == 1 else None)  # Two layers leave invalid JSON.


async def test_an_encoding_that_was_not_asked_for_is_a_broken_reply():
    assert (await exchange(b"not gzip", encoding=b"br")).interruption is Interruption.BROKEN
