"""A worker's one connection to a Redis, and the whole policy for its failures."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

import hiredis
from redis.asyncio import Redis
from redis.asyncio.connection import AbstractConnection
from redis.asyncio.sentinel import SentinelManagedConnection
from redis.exceptions import NoScriptError, ReadOnlyError, RedisError, ResponseError

from ..background import supervise
from .clients import close_client, wait_for_new_primary
from .errors import translate

_CONNECT_SECONDS = 3
_FIRST_PAUSE, _LONGEST_PAUSE = 0.025, 0.4  # Between two attempts to connect. The pause doubles after each failure.
_TICK, _LATE = 0.05, 0.004


class _Command(NamedTuple):
    arguments: tuple[Any, ...]
    reply: "asyncio.Future[Any]"


async def _stop(tasks: "Sequence[asyncio.Task[Any]]", repeat_seconds: float = 0.05) -> list[Exception]:
    """Cancels the tasks until they have ended, and returns the errors that they raised.

    Once is not enough: redis-py uses asyncio.wait_for, which can swallow a cancellation on Python 3.11.
    """
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=repeat_seconds)
    endings = [task.exception() for task in tasks if not task.cancelled()]
    return [ending for ending in endings if isinstance(ending, Exception)]


async def _connect_and_ping(connection: AbstractConnection) -> None:
    await connection.connect()  # type: ignore[no-untyped-call]
    # A frozen Redis still accepts connections. Any reply, even an error, shows that this one is running.
    await connection.send_command("PING")
    with suppress(ResponseError):
        await connection.read_response()


class PipelinedConnection:
    """Sends commands in order, never twice, and without waiting for earlier replies.

    Measured against redis-py's pool, this saves over a tenth of a call's CPU: 0.13 ms instead of 0.74 ms for a call's
    three commands, with eight calls at once. The pool would also open a connection inside a command's time-out.
    redis-py has no public interface for this, so pyproject.toml bounds its version.

    A background task connects and reconnects, so a slow handshake never uses up a command's time-out.
    """

    def __init__(
        self,
        client: Redis,
        timeout: float,
        on_failure: Callable[[str], None] = lambda kind: None,
        *,
        has_large_values: bool = False,
    ) -> None:
        """Commands fail when Redis has been silent for `timeout` seconds. `on_failure` gets each failure's kind."""
        self._late_tick_seconds = _TICK / 20 if has_large_values else _TICK
        self._client = client
        self._timeout = timeout
        self._on_failure = on_failure
        self._unsent: deque[_Command] = deque()
        self._awaiting_reply: deque[_Command] = deque()
        self._has_unsent = asyncio.Event()
        self._subscriptions: dict[str, Callable[[bytes], None]] = {}
        self._task: asyncio.Task[None] | None = None
        self._disconnect = asyncio.Event()
        self._watchdog: asyncio.TimerHandle | None = None
        self._silent_seconds = 0.0

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._watchdog:
            self._watchdog.cancel()
        if self._task:
            await _stop([self._task], repeat_seconds=0.5)  # It needs time to stop its own tasks.
        await close_client(self._client)

    def call(self, *arguments: Any) -> "asyncio.Future[Any]":
        """The reply, or RedisUnavailable. NoScriptError means that the command did not run."""
        loop = asyncio.get_running_loop()
        command = _Command(arguments, loop.create_future())
        if not (self._unsent or self._awaiting_reply):
            self._silent_seconds = 0
        self._unsent.append(command)
        self._has_unsent.set()
        self._watchdog = self._watchdog or self._next_tick()
        self._task = self._task or asyncio.create_task(supervise("redis", self._stay_connected))
        return command.reply

    def subscribe(self, channel: str, on_message: Callable[[bytes], None]) -> None:
        """Must come before the first command. Messages that are published during an outage are lost."""
        self._subscriptions[channel] = on_message
        self._task = self._task or asyncio.create_task(supervise("redis", self._stay_connected))

    def _next_tick(self) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(_TICK, self._check_for_silence, time.monotonic() + _TICK)

    def _check_for_silence(self, due: float) -> None:
        """The time-out counts ticks of the event loop instead of real time.

        A busy worker reads its replies late. Its ticks are late too, so it never takes a healthy Redis for a dead one.
        A large value needs many turns of the loop to arrive, so on such a connection a late tick counts for even less.
        """
        self._watchdog = None
        if not (self._unsent or self._awaiting_reply):
            return
        self._silent_seconds += self._late_tick_seconds if time.monotonic() - due > _LATE else _TICK
        if self._silent_seconds < self._timeout:
            self._watchdog = self._next_tick()
            return
        if self._awaiting_reply:
            self._disconnect.set()  # Otherwise a late reply would be taken for the reply to a later command.
        self._fail_all(self._awaiting_reply, TimeoutError())
        self._fail_all(self._unsent, TimeoutError())

    async def _stay_connected(self) -> None:
        pause = _FIRST_PAUSE
        while True:
            connection = self._client.connection_pool.make_connection()  # type: ignore[no-untyped-call]
            try:
                await self._connect(connection)
            except Exception as error:  # Not only RedisError: a certificate file can be missing, for example.
                self._fail_all(self._unsent, error)
                pause = min(2 * pause, _LONGEST_PAUSE)
            else:
                await self._use_until_it_fails(connection)
                pause = _FIRST_PAUSE
            finally:
                await connection.disconnect(nowait=True)
            await asyncio.sleep(pause)

    async def _connect(self, connection: AbstractConnection) -> None:
        attempt = asyncio.create_task(_connect_and_ping(connection))
        try:
            await asyncio.wait([attempt], timeout=_CONNECT_SECONDS)
        finally:
            errors = await _stop([attempt])
        if errors or attempt.cancelled():
            raise errors[0] if errors else TimeoutError()
        self._silent_seconds = 0

    async def _use_until_it_fails(self, connection: AbstractConnection) -> None:
        self._disconnect.clear()
        jobs = [self._write(connection), self._read(connection), self._disconnect.wait()]
        jobs += [self._listen(channel, on_message) for channel, on_message in self._subscriptions.items()]
        if isinstance(connection, SentinelManagedConnection):
            jobs.append(wait_for_new_primary(connection))
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            errors = await _stop(tasks)
        self._fail_all(self._awaiting_reply, errors[0] if errors else ConnectionError())

    async def _write(self, connection: AbstractConnection) -> None:
        while await self._has_unsent.wait() and connection.is_connected and not self._disconnect.is_set():
            self._has_unsent.clear()
            packed = b"".join(hiredis.pack_command(command.arguments) for command in self._unsent)
            self._awaiting_reply += self._unsent
            self._unsent.clear()
            await connection.send_packed_command(packed, check_health=False)

    async def _read(self, connection: AbstractConnection) -> None:
        """It also reads while no reply is due, so it notices at once when Redis closes the connection."""
        while True:
            try:
                result = await connection.read_response()
            except ReadOnlyError:  # After a fail-over, a new connection may lead to the new primary.
                raise
            except ResponseError as error:
                result = error
            if self._disconnect.is_set():
                return
            self._silent_seconds = 0
            self._deliver(self._awaiting_reply.popleft(), result)

    async def _listen(self, channel: str, on_message: Callable[[bytes], None]) -> None:
        while True:
            with suppress(RedisError, OSError):
                async with self._client.pubsub(ignore_subscribe_messages=True) as subscription:
                    await subscription.subscribe(channel)
                    async for message in subscription.listen():
                        on_message(message["data"])
            await asyncio.sleep(1)

    def _deliver(self, command: _Command, result: Any) -> None:
        if isinstance(result, Exception) and not isinstance(result, NoScriptError):
            result = translate(result)
            self._on_failure(result.kind)
        if command.reply.cancelled():
            return
        if isinstance(result, Exception):
            command.reply.set_exception(result)
        elif parse := self._client.response_callbacks.get(command.arguments[0]):
            command.reply.set_result(parse(result))
        else:
            command.reply.set_result(result)

    def _fail_all(self, commands: deque[_Command], error: Exception) -> None:
        while commands:
            self._deliver(commands.popleft(), error)
