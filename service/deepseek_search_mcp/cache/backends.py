"""Where the cache keeps its bytes: in a Redis of its own, or in this process."""

import time
from typing import Any, Protocol

from cachetools import TLRUCache

from ..storage.connection import PipelinedConnection
from ..storage.errors import RedisTimeout, RedisUnavailable

EMBEDDED_BYTES = 32 * 2**20
REDIS_TIMEOUT = 0.45
_ENTRY_OVERHEAD = 1024  # the key, and Python's bookkeeping for it
# After a time-out, Redis is not asked for this long. Otherwise a call would meet the time-out at each of its steps.
_PAUSE_AFTER_TIMEOUT = 1.0


class CacheBackend(Protocol):
    """Any method may raise RedisUnavailable."""

    async def get(self, *keys: str) -> list[bytes | None]: ...

    async def put(self, key: str, value: bytes, seconds: float, *, if_absent: bool = False) -> bool: ...

    async def delete(self, *keys: str) -> None: ...


class RedisBackend:
    def __init__(self, connection: PipelinedConnection) -> None:
        self._connection = connection
        self._paused_until = 0.0

    async def get(self, *keys: str) -> list[bytes | None]:
        return list(await self._call("MGET", *keys))

    async def put(self, key: str, value: bytes, seconds: float, *, if_absent: bool = False) -> bool:
        lifetime = max(1, int(seconds * 1000))
        return bool(await self._call("SET", key, value, "PX", lifetime, *(["NX"] if if_absent else [])))

    async def delete(self, *keys: str) -> None:
        await self._call("DEL", *keys)

    async def _call(self, *command: object) -> Any:
        if time.monotonic() < self._paused_until:
            raise RedisUnavailable("paused")
        try:
            return await self._connection.call(*command)
        except RedisTimeout:
            self._paused_until = time.monotonic() + _PAUSE_AFTER_TIMEOUT
            raise


class MemoryBackend:
    def __init__(self, size: int = EMBEDDED_BYTES) -> None:
        self._entries: TLRUCache[str, tuple[bytes, float]] = TLRUCache(
            size, ttu=lambda _, entry, now: now + entry[1], getsizeof=lambda entry: len(entry[0]) + _ENTRY_OVERHEAD
        )

    async def get(self, *keys: str) -> list[bytes | None]:
        return [entry[0] if (entry := self._entries.get(key)) else None for key in keys]

    async def put(self, key: str, value: bytes, seconds: float, *, if_absent: bool = False) -> bool:
        if if_absent and key in self._entries:
            return False
        if len(value) + _ENTRY_OVERHEAD > self._entries.maxsize:
            raise RedisUnavailable("full")
        self._entries[key] = value, seconds
        return True

    async def delete(self, *keys: str) -> None:
        for key in keys:
            self._entries.pop(key, None)
