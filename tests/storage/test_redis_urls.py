"""Each kind of Redis URL that the settings accept, for the limits and the cache, in the server and the commands."""

import asyncio
import contextlib
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import trustme

from deepseek_search_mcp.storage.clients import client_for
from deepseek_search_mcp.storage.connection import PipelinedConnection
from tests.support.client import Client
from tests.support.programs import redis_program
from tests.support.redis_server import RedisServer
from tests.support.waiting import PATIENCE, free_port, listening, wait_for

pytestmark = pytest.mark.anyio


def over_tcp(stack, role, folder):
    return stack.enter_context(RedisServer(role)).url.replace("//:", "//default:")[:-1] + "3"


def over_a_socket(stack, role, folder):
    server = stack.enter_context(RedisServer(role, "--unixsocket", f"{folder}/{role}", "--unixsocketperm", "777"))
    return f"unix://{folder}/{role}?db=2&password={urlsplit(server.url).password}"


def over_tls(stack, role, folder):
    authority, port, pem, ca = trustme.CA(), free_port(), folder / f"{role}.pem", folder / f"{role}-ca.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    authority.cert_pem.write_to_path(ca)
    options = f"--tls-port {port} --tls-cert-file {pem} --tls-key-file {pem} --tls-auth-clients no"
    server = stack.enter_context(RedisServer(role, *options.split()))
    return f"rediss://:{urlsplit(server.url).password}@127.0.0.1:{port}/0?ssl_ca_certs={ca}"


def through_a_sentinel_over_tls(stack, role, folder):
    primary, port = urlsplit(over_tls(stack, role, folder)), free_port()
    pem, config = folder / f"{role}.pem", folder / f"{role}-sentinel.conf"
    config.write_text(
        f"bind 127.0.0.1\nport 0\ntls-port {port}\ntls-cert-file {pem}\ntls-key-file {pem}\ntls-auth-clients no\n"
        f"tls-replication yes\ntls-ca-cert-file {folder}/{role}-ca.pem\n"
        f"sentinel monitor {role} 127.0.0.1 {primary.port} 1\nsentinel auth-pass {role} {primary.password}\n"
    )
    process = stack.enter_context(subprocess.Popen([redis_program(), config, "--sentinel"], stdout=subprocess.DEVNULL))
    stack.callback(process.kill)
    wait_for(lambda: listening(port))
    return f"redis+sentinel://:{primary.password}@127.0.0.1:{port}/{role}?ssl=true&{primary.query}"


@pytest.fixture(params=[over_tcp, over_a_socket, over_tls, through_a_sentinel_over_tls])
def urls(request):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o777)
        yield [request.param(stack, role, folder) for role in ("limits", "cache")]


async def test_calls_usage_and_doctor_work(urls, serve):
    service = serve(REDIS_URL=urls[0], MCP_CACHE_REDIS_URL=urls[1], MCP_CACHE_SECONDS=60)
    assert [(await Client(service.url).search()).outcome for _ in range(2)] == ["ok", "cached"]
    assert [(row["billed"], row["cached"]) for row in service.usage()] == [(1, 1)]
    done = service.command("doctor", "--quiet")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


async def test_closing_leaves_no_socket_open_although_the_servers_do_not_answer(urls):
    """A TLS connection that waited for the server's part of the closing would outlast a command's event loop."""

    def sockets():
        return {(each.fd, each.laddr) for each in psutil.Process().net_connections("all")}

    before, messages = sockets(), []
    servers = [each for each in psutil.Process().children() if each.name().endswith("-server")]
    try:
        async with asyncio.timeout(PATIENCE), PipelinedConnection(client_for(urls[0]), PATIENCE) as connection:
            connection.subscribe("channel", messages.append)
            while not messages:
                await connection.call("PUBLISH", "channel", "a message")
            assert sockets() - before
            for server in servers:
                server.suspend()
        await asyncio.sleep(0)
        assert sockets() <= before
    finally:
        for server in servers:
            server.resume()
