import contextlib
import os

import pytest
from hypothesis import HealthCheck, settings

from deepseek_search_mcp.fake.process import FakeProcess

from .support.checkout import copy_of_checkout
from .support.forked import ForkedService
from .support.in_process import InProcessService
from .support.redis_server import RedisServer

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=75, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def upstream():
    with FakeProcess() as process:
        yield process


@pytest.fixture
def fake(upstream):
    upstream.ask("reset")
    return upstream


@pytest.fixture(scope="session")
def redis_url():
    """A Redis that tests share: each uses a prefix of its own, and none stops or flushes it."""
    if url := os.environ.get("TEST_REDIS_URL"):
        yield url
    else:
        with RedisServer() as server:
            yield server.url


@pytest.fixture
def own_redis():
    with RedisServer() as server:
        yield server


@pytest.fixture
def cache_redis():
    with RedisServer("cache") as server:
        yield server


@pytest.fixture
def checkout():
    with copy_of_checkout() as folder:
        yield folder


def starter(kind, folder, fake):
    """Yields a function that starts services. None of them may log an exception."""
    started = []
    with contextlib.ExitStack() as stack:

        def start(tokens=None, **settings):
            started.append(stack.enter_context(kind(folder, fake, tokens, **settings)))
            return started[-1]

        yield start
        fake.ask("release")
    for service in started:
        assert '"event": "exception"' not in service.log
        assert '"event": "library_error"' not in service.log


@pytest.fixture
def serve(tmp_path, fake):
    """Starts the real server: gunicorn and its workers."""
    yield from starter(ForkedService, tmp_path, fake)


@pytest.fixture
def app(tmp_path, fake):
    """Starts one worker's app in this process, which is much faster. Use it unless the test is about processes."""
    yield from starter(InProcessService, tmp_path, fake)


@pytest.fixture
def cluster(serve, own_redis):
    """Three workers on a Redis that the test may harm."""

    def cluster(tokens=None, **settings):
        return serve(tokens, **{"REDIS_URL": own_redis.url, "MCP_WORKERS": 3, "MCP_QUEUE_SECONDS": 60} | settings)

    return cluster


@pytest.fixture(scope="module")
def service(tmp_path_factory, upstream):
    """One worker on the embedded store, for tests that leave it as it was."""
    settings = {"MCP_ALLOWED_ORIGINS": "https://app.example", "MCP_ALLOWED_HOSTS": "127.0.0.1:*,MCP.example"}
    with InProcessService(tmp_path_factory.mktemp("service"), upstream, **settings) as running:
        yield running
    assert not running.events("exception") + running.events("library_error")
