"""Reads and compresses the ledger's hashes. lua/ledger.lua writes them, and has their form."""

import base64
import gzip
import json
from collections.abc import Iterable
from datetime import date

from .store import Book, LimitStore


class Books:
    """Every method can raise RedisUnavailable."""

    def __init__(self, store: LimitStore) -> None:
        self._store = store

    async def read(self, book: Book, day: date) -> dict[str, int]:
        """A day is either a hash or packed, never both."""
        if fields := await self._store.call("HGETALL", f"{book}:{day}"):
            return {name.decode(): int(value) for name, value in fields.items()}
        packed = await self._store.call("GET", f"packed:{book}:{day}")
        return json.loads(gzip.decompress(base64.b64decode(packed))) if packed else {}

    async def amounts(self, book: Book, day: date, fields: list[str]) -> list[int]:
        """Some fields of a day that is not packed."""
        return [int(value or 0) for value in await self._store.call("HMGET", f"{book}:{day}", *fields)]

    async def has_unpacked(self, book: Book, days: Iterable[date]) -> bool:
        first, *others = (f"{book}:{day}" for day in days)
        return bool(await self._store.call("EXISTS", first, *map(self._store.key, others)))

    async def pack(self, book: Book, day: date, seconds: int) -> None:
        """Compresses a day that can no longer change, and keeps it for that long."""
        data = gzip.compress(json.dumps(await self.read(book, day), sort_keys=True).encode(), 6)
        await self._store.run("pack", book=book, day=str(day), data=base64.b64encode(data).decode(), seconds=seconds)
