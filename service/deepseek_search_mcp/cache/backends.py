"""Where the cache keeps its bytes: in a Redis of its own, or in this process."""

import time
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from cachetools import TLRUCache

from ..storage.connection import PipelinedConnection
from ..storage.errors import RedisTimeout, RedisUnavailable
from ..storage.scripts import Script

EMBEDDED_BYTES = 32 * 2**20
REDIS_TIMEOUT = 0.45
_ENTRY_OVERHEAD = 1024  # The key, and Python's bookkeeping for it.
# After a time-out, Redis is not asked for this long. Otherwise a call would meet the time-out at each of its steps.
_PAUSE_AFTER_TIMEOUT = 1.0

_LOCK = Script("""
local owner = redis.call('GET', KEYS[1])
if owner and owner ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1
""")
_UNLOCK = Script("return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0")


class CacheBackend(Protocol):
    """Any method may raise RedisUnavailable."""

    async def get(self, *keys: str) -> list[bytes | None]: ...

    async def size(self, key: str) -> int:
        """The value's length in bytes, or 0 if there is none."""

    async def put(self, key: str, value: bytes, seconds: float) -> None: ...

    async def delete(self, key: str) -> None: ...

    async def lock(self, key: str, owner: bytes, seconds: float) -> bool:
        """Takes or renews the lock, unless another owner has it."""

    async def unlock(self, key: str, owner: bytes) -> None: ...


class RedisBackend:
    def __init__(self, connection: PipelinedConnection) -> None:
        self._connection = connection
        self._paused_until = 0.0

    async def get(self, *keys: str) -> list[bytes | None]:
        return list(await self._unless_paused(self._connection.call, "MGET", *keys))

    async def size(self, key: str) -> int:
        return int(await self._unless_paused(self._connection.call, "STRLEN", key))

    async def put(self, key: str, value: bytes, seconds: float) -> None:
        await self._unless_paused(self._connection.call, "SET", key, value, "PX", int(seconds * 1000))

    async def delete(self, key: str) -> None:
        await self._unless_paused(self._connection.call, "DEL", key)

    async def lock(self, key: str, owner: bytes, seconds: float) -> bool:
        return bool(await self._unless_paused(_LOCK.run, self._connection, key, owner, int(seconds * 1000)))

    async def unlock(self, key: str, owner: bytes) -> None:
        await self._unless_paused(_UNLOCK.run, self._connection, key, owner)

    async def _unless_paused(self, send: Callable[..., Awaitable[Any]], *arguments: object) -> Any:
        if time.monotonic() < self._paused_until:
            raise RedisUnavailable("paused")
        try:
            return await send(*arguments)
        except RedisTimeout:
            self._paused_until = time.monotonic() + _PAUSE_AFTER_TIMEOUT
            raise


class MemoryBackend:
    def __init__(self, size: int = EMBEDDED_BYTES) -> None:
        self._entries: TLRUCache[str, tuple[bytes, float]] = TLRUCache(
            size, ttu=lambda _, entry, now: now + entry[1], getsizeof=lambda entry: len(entry[0]) + _ENTRY_OVERHEAD
        )

    async def get(self, *keys: str) -> list[bytes | None]:
        return list(map(self._value, keys))

    async def size(self, key: str) -> int:
        return len(self._value(key) or b"")

    async def put(self, key: str, value: bytes, seconds: float) -> None:
        if len(value) + _ENTRY_OVERHEAD > self._entries.maxsize:
            raise RedisUnavailable("full")
        self._entries[key] = value, seconds

    async def delete(self, key: str) -> None:
        self._entries.pop(key, None)

    async def lock(self, key: str, owner: bytes, seconds: float) -> bool:
        if self._value(key) not in (None, owner):
            return False
        await self.put(key, owner, seconds)
        return True

    async def unlock(self, key: str, owner: bytes) -> None:
        if self._value(key) == owner:
            await self.delete(key)

    def _value(self, key: str) -> bytes | None:
        entry = self._entries.get(key)
        return entry[0] if entry else None
