"""Answers a call from an entry, from an identical call in flight, or by letting it ask."""

import asyncio
import hmac
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from ..auth.credentials import Credentials
from ..config.settings import Settings
from ..core.outcomes import ServiceError
from ..core.results import Page
from ..limits.slot_request import Caller
from ..storage.connection import RedisUnavailable
from .backends import CacheBackend
from .entries import CacheResult, decode, encode
from .single_flight import SENT, STORED, SingleFlight

T = TypeVar("T")
BeforeSending = Callable[[], Awaitable[None]] | None
Ask = Callable[[BeforeSending], Awaitable[T | CacheResult[T]]]


class Cache:
    def __init__(self, backend: CacheBackend, credentials: Credentials, settings: Settings) -> None:
        self._backend = backend
        self._credentials = credentials
        self._settings = settings

    async def obtain(self, caller: Caller, tool: str, subject: str, ask: Ask[T]) -> CacheResult[T]:
        """`ask` runs once at most. It awaits its argument just before its request leaves."""
        key = self._key(caller.profile.name, tool, subject)
        flight = SingleFlight(self._backend, key, self._settings.deadline_seconds)
        try:
            turn = await self._find_or_lead(caller, tool, key, flight)
        except RedisUnavailable:
            turn = None
        if isinstance(turn, CacheResult):
            return turn
        if turn is None:
            return CacheResult.of(await ask(None))
        async with flight.leading():
            return await self._lead(tool, key, flight, ask)

    async def keep_spares(self, profile: str, pages: dict[str, Page]) -> None:
        """Page text from a search, in case DeepSeek cannot fetch one of those pages."""
        await asyncio.gather(
            *(self._keep(self._key(profile, "spare", address), CacheResult(page)) for address, page in pages.items())
        )

    async def spare(self, profile: str, address: str) -> CacheResult[Page] | None:
        with suppress(RedisUnavailable):
            if found := await self._look_up("fetch", self._key(profile, "spare", address)):
                return CacheResult(found.value, found.stored_at)
        return None

    async def _find_or_lead(
        self, caller: Caller, tool: str, key: str, flight: SingleFlight
    ) -> CacheResult[Any] | SingleFlight | None:
        """None: the cache has lost a flight or its result, so the call goes on alone."""
        deadline = caller.started + self._settings.deadline_seconds
        ending, lost_races = None, 0
        while lost_races < 10:  # more would mean that something unreadable holds the leader's key
            entry, leader = await self._backend.get(key, f"{key}:leader")
            if found := decode(tool, entry):
                return found
            if ending == STORED:
                return None
            if leader is not None:
                if not (ending := await flight.follow(leader, caller, deadline)):
                    return None
                lost_races = 0
            elif await flight.try_to_lead():
                return flight
            else:
                lost_races += 1
        return None

    async def _lead(self, tool: str, key: str, flight: SingleFlight, ask: Ask[T]) -> CacheResult[T]:
        with suppress(RedisUnavailable):  # the last leader may have finished since the look-up
            if stored := await self._look_up(tool, key):
                flight.state = STORED
                return stored
        try:
            found = CacheResult.of(await ask(flight.mark_sent))
        except ServiceError as stop:
            if flight.state == SENT:
                flight.state = stop.outcome.word.encode()
            raise
        flight.state = STORED if await self._keep(key, found) else None
        return found

    async def _look_up(self, tool: str, key: str) -> CacheResult[Any] | None:
        return decode(tool, (await self._backend.get(key))[0])

    async def _keep(self, key: str, found: CacheResult[Any]) -> bool:
        try:
            return await self._backend.put(key, encode(found), max(1, self._settings.cache_seconds - (found.age or 0)))
        except RedisUnavailable:
            return False

    def _key(self, profile: str, kind: str, subject: str) -> str:
        """Keyed with the API key, which every worker has and the cache's Redis has not."""
        owner = profile if self._settings.cache_scope == "profile" else ""
        message = "\0".join(("cache", owner, kind, subject)).encode()
        name = hmac.digest((self._credentials.api_key or "").encode(), message, "sha256").hex()
        return f"{self._settings.redis_prefix}:v1:{{cache}}:{name}"
