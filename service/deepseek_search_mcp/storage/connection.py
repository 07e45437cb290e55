"""A worker's one line to a Redis, and the whole policy for its failures."""

import asyncio
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError, ReadOnlyError, RedisError, ResponseError

_Batch = list[tuple[tuple[Any, ...], "asyncio.Future[Any]"]]


class RedisUnavailable(Exception):
    """No usable reply came. The command may or may not have run."""


def connect(url: str) -> Redis:
    tcp_options = {} if urlsplit(url).scheme == "unix" else {"socket_keepalive": True}
    # Left alone, redis-py sends a command again when its reply is lost. PipelinedConnection has the only time-out.
    client: Redis = Redis.from_url(
        url, retry=Retry(NoBackoff(), 0), protocol=2, socket_timeout=None, driver_info=None, **tcp_options
    )
    return client


class PipelinedConnection:
    """Sends commands in order and never twice. Those that gather during a round trip share the next one.

    So a burst costs one connection, and no caller waits longer than `timeout` on a Redis that has stalled.
    """

    def __init__(self, client: Redis, timeout: float, on_failure: Callable[[str], None] = lambda kind: None) -> None:
        self.client = client
        # Held for good: a pipeline for each batch would cost 5% of a call.
        self._connection = client.connection_pool.make_connection()  # type: ignore[no-untyped-call]
        self._timeout = timeout
        self._on_failure = on_failure
        self._gathered: _Batch = []
        self._sender: asyncio.Task[None] | None = None

    def call(self, *command: Any) -> "asyncio.Future[Any]":
        """The reply, or RedisUnavailable. NoScriptError means that the command did not run."""
        reply = asyncio.get_running_loop().create_future()
        self._gathered.append((command, reply))
        if self._sender is None or self._sender.done():
            self._sender = asyncio.create_task(self._send_all())
        return reply

    async def close(self) -> None:
        if self._sender:
            await self._sender
        await self._connection.disconnect(nowait=True)
        await self.client.aclose()

    async def _send_all(self) -> None:
        while self._gathered:
            batch, self._gathered = self._gathered, []
            try:
                results = await self._round_trip(batch)
            except Exception as error:  # a missing certificate file, say, is no RedisError
                await self._connection.disconnect(nowait=True)  # or a late reply would answer the next batch
                batch += self._gathered
                self._gathered = []
                results = [error] * len(batch)
            if any(isinstance(result, ReadOnlyError) for result in results):
                await self._connection.disconnect(nowait=True)  # after a failover, the address leads elsewhere
            for (_, reply), result in zip(batch, results, strict=True):
                self._deliver(reply, result)

    async def _round_trip(self, batch: _Batch) -> list[Any]:
        loop, connection = asyncio.get_running_loop(), self._connection
        async with asyncio.timeout(None) as deadline:
            # The last third starts only once the loop runs again, so a busy worker is not taken for a dead Redis.
            third = self._timeout / 3
            timer = loop.call_later(2 * third, lambda: deadline.reschedule(loop.time() + third))
            try:
                await self.client.connection_pool.ensure_connection(connection)
                await connection.send_packed_command(connection.pack_commands(command for command, _ in batch))
                return [await self._read_reply(command[0]) for command, _ in batch]
            finally:
                timer.cancel()

    async def _read_reply(self, command: str) -> Any:
        try:
            return await self.client.parse_response(self._connection, command)
        except ResponseError as error:
            return error

    def _deliver(self, reply: "asyncio.Future[Any]", result: Any) -> None:
        if isinstance(result, Exception) and not isinstance(result, NoScriptError):
            kind = type(result).__name__
            self._on_failure(kind)
            result = RedisUnavailable(kind)
        if reply.cancelled():
            return
        if isinstance(result, RedisUnavailable | RedisError):
            reply.set_exception(result)
        else:
            reply.set_result(result)
