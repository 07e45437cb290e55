import pytest


@pytest.fixture
def cache_on(own_redis, cache_redis):
    stores = {"REDIS_URL": own_redis.url, "MCP_CACHE_REDIS_URL": cache_redis.url}
    return stores | {"MCP_CACHE_SECONDS": 600, "MCP_QUEUE_SECONDS": 30}


@pytest.fixture
def cached(cache_on, app):
    """One worker with the cache on."""
    return lambda tokens=None, **settings: app(tokens, **cache_on | settings)


@pytest.fixture
def cached_cluster(cache_on, serve):
    """Three workers with the cache on."""
    return lambda tokens=None, **settings: serve(tokens, **cache_on | {"MCP_WORKERS": 3} | settings)
