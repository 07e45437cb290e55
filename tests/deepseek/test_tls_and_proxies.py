"""The ways to the real DeepSeek: TLS, directly or through a proxy. Each ends at the fake, whatever host it names."""

import asyncio
import contextlib
import ssl

import pytest
import trustme

from tests.support.client import Client
from tests.support.waiting import free_port

pytestmark = pytest.mark.anyio


async def directly(reader, writer):
    pass


async def http_proxy(reader, writer):
    assert (await reader.readuntil(b"\r\n\r\n")).startswith(b"CONNECT api.deepseek.com:443 ")
    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")


async def socks_proxy(reader, writer):
    await reader.readexactly(3)
    writer.write(b"\x05\x00")
    assert b"api.deepseek.com" in await reader.readexactly(23)
    writer.write(b"\x05\x00\x00\x01" + bytes(6))


async def pipe(reader, writer):
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while data := await reader.read(65536):
            writer.write(data)


@contextlib.asynccontextmanager
async def tls_before(fake, greet, authority):
    authority.issue_cert("api.deepseek.com", "127.0.0.1").configure_cert(
        tls := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    )
    connections = []

    async def carry(reader, writer):
        connections.append(asyncio.current_task())
        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(writer):
            await greet(reader, writer)
            if greet is not directly:
                await writer.start_tls(tls)
            from_fake, to_fake = await asyncio.open_connection("127.0.0.1", int(fake.url.rsplit(":", 1)[1]))
            await asyncio.gather(pipe(reader, to_fake), pipe(from_fake, writer))

    server = await asyncio.start_server(carry, "127.0.0.1", port := free_port(), ssl=tls if greet is directly else None)
    with contextlib.closing(server):
        yield port
    await asyncio.gather(*connections)


@pytest.mark.parametrize("trusted", [True, False], ids=["trusted", "untrusted"])
@pytest.mark.parametrize(
    ("greet", "setting", "scheme"),
    [
        (directly, "DEEPSEEK_BASE_URL", "https"),
        (http_proxy, "HTTPS_PROXY", "http"),
        (socks_proxy, "ALL_PROXY", "socks5"),
    ],
)
async def test_a_call_is_sent_once_and_only_to_a_trusted_certificate(
    serve, fake, redis_url, tmp_path, greet, setting, scheme, trusted
):
    authority = trustme.CA()
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(ca_file := tmp_path / "ca.pem")
    async with tls_before(fake, greet, authority) as port:
        way = {"DEEPSEEK_BASE_URL": ""} | {setting: f"{scheme}://127.0.0.1:{port}"}
        service = serve(REDIS_URL=redis_url, MCP_WORKERS=1, SSL_CERT_FILE=ca_file, **way)
        client = Client(service.url)
        found = [
            (await client.search()).outcome,
            (await client.fetch()).outcome,
            (await client.search("mock-drop")).outcome,
        ]
        ledger = service.ledger()
        await asyncio.to_thread(service.close)
    if trusted:
        assert (found, fake.ask()["requests"]) == (["ok", "ok", "upstream_malformed"], 3)
        assert ledger == {"billed": 2, "unknown": 1, "cost": 15000}
    else:
        assert (found, fake.ask()["requests"], ledger) == (["upstream_unreachable"] * 3, 0, {"free": 3})
