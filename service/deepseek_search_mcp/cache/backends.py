"""Where the cache's bytes lie: a Redis of their own, or this process."""

import time
from typing import Any, Protocol

from cachetools import TLRUCache

from ..storage.connection import PipelinedConnection, RedisUnavailable

EMBEDDED_BYTES = 32 * 2**20
REDIS_TIMEOUT = 0.45
_ENTRY_OVERHEAD = 1024  # the key, and Python's bookkeeping for it
_REST = 1.0  # seconds for which a Redis that failed is left alone, so that a call does not meet a time-out at each step


class CacheBackend(Protocol):
    """Any method may raise RedisUnavailable."""

    async def get(self, *keys: str) -> list[bytes | None]: ...

    async def put(self, key: str, value: bytes, seconds: float, *, if_absent: bool = False) -> bool: ...

    async def drop(self, *keys: str) -> None: ...


class RedisBackend:
    def __init__(self, link: PipelinedConnection) -> None:
        self._link = link
        self._resting_until = 0.0

    async def get(self, *keys: str) -> list[bytes | None]:
        return list(await self._call("MGET", *keys))

    async def put(self, key: str, value: bytes, seconds: float, *, if_absent: bool = False) -> bool:
        lifetime = max(1, int(seconds * 1000))
        return bool(await self._call("SET", key, value, "PX", lifetime, *(["NX"] if if_absent else [])))

    async def drop(self, *keys: str) -> None:
        await self._call("DEL", *keys)

    async def _call(self, *command: object) -> Any:
        if time.monotonic() < self._resting_until:
            raise RedisUnavailable("resting")
        try:
            return await self._link.call(*command)
        except RedisUnavailable as failure:
            if failure.args == ("TimeoutError",):
                self._resting_until = time.monotonic() + _REST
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

    async def drop(self, *keys: str) -> None:
        for key in keys:
            self._entries.pop(key, None)
