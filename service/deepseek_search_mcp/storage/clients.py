"""Builds redis-py clients. They are used to connect and to parse replies; connection.py sends the commands."""

from urllib.parse import urlsplit

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff


def client_for(url: str) -> Redis:
    tcp_options = {} if urlsplit(url).scheme == "unix" else {"socket_keepalive": True}
    # By default, redis-py sends a command again when its reply is lost.
    client: Redis = Redis.from_url(
        url, retry=Retry(NoBackoff(), 0), protocol=2, socket_timeout=None, driver_info=None, **tcp_options
    )
    return client


def embedded_client() -> Redis:
    """A Redis inside this process, which runs the same Lua scripts."""
    from fakeredis import FakeAsyncRedis, FakeServer  # Imported here to save memory when a real Redis is used.

    return FakeAsyncRedis(server=FakeServer())
