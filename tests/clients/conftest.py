import os
import subprocess

import pytest

from tests.support.nginx import Nginx
from tests.support.programs import CLIENTS
from tests.support.service import profiles
from tests.support.waiting import free_port


@pytest.fixture
def deployment(serve, redis_url):
    """Two workers and Redis. Carol soon meets her rate limit."""
    tokens = profiles("alice", "bob", carol={"requests_per_minute": 3})
    as_setup_writes = {"MCP_LENIENT_ARGUMENTS": "true", "MCP_HANDSHAKES_PER_MINUTE": 600, "MCP_REQUESTS_PER_MINUTE": ""}
    return serve(tokens, REDIS_URL=redis_url, MCP_TAVILY_API="true", MCP_SEARXNG_API="true", **as_setup_writes)


@pytest.fixture
def nginx(deployment):
    with Nginx.host(deployment.port) as running:
        yield running


@pytest.fixture
def billed(deployment):
    return lambda: [(call["profile"], call["tool"]) for call in deployment.events("call") if call["billed"]]


@pytest.fixture
def env(tmp_path, nginx):
    """An empty home, trust in the test's certificate, and a dead proxy for everything but loopback."""
    nowhere = f"http://127.0.0.1:{free_port()}"
    return {
        "HOME": str(tmp_path),
        "PATH": f"{CLIENTS}/node/bin:{CLIENTS}/node_modules/.bin:{CLIENTS}/hermes/bin:{os.defpath}",
        "SSL_CERT_FILE": nginx.ca_file,
        "REQUESTS_CA_BUNDLE": nginx.ca_file,
        "NODE_EXTRA_CA_CERTS": nginx.ca_file,
        "HTTP_PROXY": nowhere,
        "HTTPS_PROXY": nowhere,
        "NO_PROXY": "127.0.0.1,localhost",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


@pytest.fixture
def run(env, tmp_path):
    def run(*command, cwd=tmp_path, status=0, **more):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 120}
        done = subprocess.run(command, env=env | more, cwd=cwd, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run
