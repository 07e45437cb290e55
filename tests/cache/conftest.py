import pytest

from tests.support.redis_server import RedisServer


@pytest.fixture
def cache_redis():
    with RedisServer("cache") as server:
        yield server


@pytest.fixture
def cached(serve, own_redis, cache_redis):
    """Three workers with the cache on."""

    def cached(tokens=None, **settings):
        stores = {"REDIS_URL": own_redis.url, "MCP_CACHE_REDIS_URL": cache_redis.url, "MCP_CACHE_SECONDS": 600}
        return serve(tokens, **stores | {"MCP_WORKERS": 3, "MCP_QUEUE_SECONDS": 30} | settings)

    return cached
