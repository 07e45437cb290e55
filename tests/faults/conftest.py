import pytest


@pytest.fixture
def cluster(serve, own_redis):
    """Three workers on a Redis that the test may harm."""

    def cluster(tokens=None, **settings):
        return serve(tokens, **{"REDIS_URL": own_redis.url, "MCP_WORKERS": 3, "MCP_QUEUE_SECONDS": 60} | settings)

    return cluster
