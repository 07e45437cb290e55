"""A search's entry, which a stored search for more hits, or with page text, can answer too."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..core.requests import SearchRequest
from ..core.results import CacheResult, Hit
from ..storage.errors import RedisUnavailable
from .entry import Entry, Miss


class SearchEntry(Entry[list[Hit]]):
    """The key for a count of 0 holds the largest count that is stored for the query."""

    def __init__(self, request: SearchRequest, key_for: Callable[[int, bool], str], *arguments: Any) -> None:
        """`key_for` gets a count, and whether there is page text."""
        super().__init__(*arguments)
        self._count, self._need_content = request.count, request.need_content
        self._key_for = key_for

    async def find(self) -> CacheResult[list[Hit]] | None:
        kinds = sorted({self._need_content, True})
        with suppress(RedisUnavailable):
            for has_content, largest in zip(kinds, await self._largest_counts(kinds), strict=True):
                if largest >= self._count and await self._look_up(self._key_for(largest, has_content)):
                    break
        if not isinstance(self._state, CacheResult):
            self._state = Miss.ABSENT
            return await super().find()
        hits = [hit if self._need_content else replace(hit, content="") for hit in self._state.value[: self._count]]
        return CacheResult(hits, self._state.stored_at)

    async def store(self, value: list[Hit], stored_at: float | None = None) -> None:
        await super().store(value, stored_at)
        with suppress(RedisUnavailable):
            if [self._count] >= await self._largest_counts([self._need_content]):
                key = self._key_for(0, self._need_content)
                await self._backend.put(key, b"%d" % self._count, self._settings.cache_seconds)

    async def _largest_counts(self, kinds: list[bool]) -> list[int]:
        stored = await self._backend.get(*(self._key_for(0, has_content) for has_content in kinds))
        return [int(count) if count and count.isdigit() and len(count) < 3 else 0 for count in stored]
