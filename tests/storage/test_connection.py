"""The time-out and reconnecting."""

import asyncio
import contextlib
import time

import pytest

from deepseek_search_mcp.storage.clients import client_for
from deepseek_search_mcp.storage.connection import PipelinedConnection
from deepseek_search_mcp.storage.errors import RedisTimeout, RedisUnavailable
from tests.support.lossy_proxy import LossyProxy
from tests.support.waiting import PATIENCE, free_port

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("size", [100, 8_000_000])
async def test_a_busy_worker_does_not_take_a_healthy_redis_for_dead(own_redis, size):
    async with PipelinedConnection(client_for(own_redis.url), 0.45, has_large_values=size > 100) as connection:
        own_redis.client.set("page", bytes(size))
        await connection.call("PING")
        replies = asyncio.gather(*(connection.call("GET", "page") for _ in range(2)))
        while not replies.done():
            time.sleep(0.5 if size == 100 else 0.06)  # Blocks the event loop.
            await asyncio.sleep(0)
        assert list(map(len, await replies)) == [size] * 2


async def test_a_slow_handshake_is_not_held_against_a_commands_time_out(own_redis):
    async with LossyProxy(own_redis) as proxy, PipelinedConnection(client_for(proxy.url), 0.7) as connection:
        await connection.call("PING")
        proxy.delay = 1
        with pytest.raises(RedisTimeout):
            await connection.call("ECHO", "late")
        proxy.delay, reply = 0.4, None
        async with asyncio.timeout(PATIENCE):
            while not reply:
                with contextlib.suppress(RedisTimeout):
                    reply = await connection.call("ECHO", "again")
        assert reply == b"again"


async def test_many_commands_to_a_dead_redis_make_few_attempts_to_connect():
    attempts = []

    def hang_up(_, writer):
        attempts.append(writer.close())

    async with (
        await asyncio.start_server(hang_up, "127.0.0.1", port := free_port()),
        PipelinedConnection(client_for(f"redis://127.0.0.1:{port}"), 30) as connection,
    ):
        for _ in range(3):
            failures = await asyncio.gather(*(connection.call("PING") for _ in range(100)), return_exceptions=True)
            assert all(isinstance(failure, RedisUnavailable) for failure in failures)
        assert len(attempts) == 3


async def test_it_reconnects_although_the_redis_client_swallows_a_cancellation(own_redis, monkeypatch):
    """redis-py does so on Python 3.11, when a cancellation arrives just as an asyncio.wait_for ends."""
    client, listening = client_for(own_redis.url), asyncio.Event()

    async def listen(_):
        listening.set()
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        return
        yield

    monkeypatch.setattr(type(client.pubsub()), "listen", listen)
    async with asyncio.timeout(PATIENCE), PipelinedConnection(client, PATIENCE) as connection:
        connection.subscribe("channel", print)
        first = await connection.call("CLIENT", "ID")
        await listening.wait()
        own_redis.client.client_kill_filter(_id=first)
        second = None
        while second is None:
            with contextlib.suppress(RedisUnavailable):
                second = await connection.call("CLIENT", "ID")
        assert second != first
