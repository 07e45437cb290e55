"""Builds redis-py clients. They are used to connect and to parse replies; connection.py sends the commands."""

import asyncio
from contextlib import suppress
from typing import Any

from redis.asyncio import Redis
from redis.asyncio.connection import AbstractConnection
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import Sentinel, SentinelConnectionPool, SentinelManagedConnection
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from ..config.redis_url import SENTINEL_SCHEMES, parse_sentinel_url

_SENTINEL_TIMEOUT = 0.7
_SENTINEL_POLL_SECONDS = 1


class _ClosesAtOnce(AbstractConnection):
    """An orderly end of TLS waits for the server, which may be slow or frozen, and can outlast the event loop."""

    async def disconnect(self, *arguments: Any, **options: Any) -> None:
        if self._writer:
            self._writer.transport.abort()
        await super().disconnect(*arguments, **options)


def _with_sentinels(client: Redis) -> list[Redis]:
    pool = client.connection_pool
    return [client, *pool.sentinel_manager.sentinels] if isinstance(pool, SentinelConnectionPool) else [client]


def client_for(url: str) -> Redis:
    scheme = url.partition("://")[0].lower()
    # By default, redis-py sends a command again when its reply is lost.
    options: dict[str, Any] = {"retry": Retry(NoBackoff(), 0), "protocol": 2, "driver_info": None}
    if scheme != "unix":
        options["socket_keepalive"] = True
    client: Redis
    if scheme in SENTINEL_SCHEMES:
        address = parse_sentinel_url(url)
        timeouts = {"socket_timeout": _SENTINEL_TIMEOUT, "socket_connect_timeout": _SENTINEL_TIMEOUT}
        sentinel = Sentinel(address.sentinels, sentinel_kwargs=options | timeouts | address.sentinel_options)
        client = sentinel.master_for(address.name, socket_timeout=None, **(options | address.primary_options))
    else:
        client = Redis.from_url(url, socket_timeout=None, **options)
    for each in _with_sentinels(client):
        kind = each.connection_pool.connection_class  # redis-py chose it by the URL.
        each.connection_pool.connection_class = type(kind.__name__, (_ClosesAtOnce, kind), {})
    return client


async def close_client(client: Redis) -> None:
    for each in _with_sentinels(client):
        await each.aclose()


async def wait_for_new_primary(connection: SentinelManagedConnection) -> None:
    """Returns when Sentinel names another primary. The old one would go on accepting writes that are then lost."""
    pool = connection.connection_pool
    while True:
        await asyncio.sleep(_SENTINEL_POLL_SECONDS)
        with suppress(RedisError, OSError):
            if await pool.sentinel_manager.discover_master(pool.service_name) != (connection.host, connection.port):
                return


def embedded_client() -> Redis:
    """A Redis inside this process, which runs the same Lua scripts."""
    from fakeredis import FakeAsyncRedis, FakeServer  # Imported here to save memory when a real Redis is used.

    return FakeAsyncRedis(server=FakeServer())
