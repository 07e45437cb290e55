"""One call's use of the cache: it finds a stored result, follows an identical call, or leads the calls that follow."""

import time
from contextlib import suppress
from typing import Generic, Self, TypeVar

from ..config.settings import Settings
from ..core.context import RequestContext
from ..core.errors import ServiceError
from ..core.results import CacheResult
from ..storage.errors import RedisUnavailable
from .backends import CacheBackend
from .codecs import Codec
from .single_flight import SingleFlight, State, follow, leader_key

T = TypeVar("T")

_MOST_LOST_RACES = 10  # More than this means that the leader's key holds something unreadable.


class Entry(Generic[T]):
    """Implements core.interfaces.CacheEntry. If the cache fails at any step, the call goes on without it."""

    def __init__(
        self, backend: CacheBackend, key: str, codec: Codec[T], context: RequestContext, settings: Settings
    ) -> None:
        self.found: CacheResult[T] | None = None
        self._backend = backend
        self._key = key
        self._codec = codec
        self._context = context
        self._settings = settings
        self._flight: SingleFlight | None = None  # Set if this call leads.

    async def __aenter__(self) -> Self:
        with suppress(RedisUnavailable):
            await self._find_or_lead()
        return self

    async def __aexit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if not self._flight:
            return
        # Followers share the failure of a request that was sent. After an earlier failure, one of them takes over.
        if isinstance(error, ServiceError) and self._flight.state is State.SENT:
            self._flight.state = error.outcome
        await self._flight.finish()

    async def mark_sent(self) -> None:
        if self._flight:
            await self._flight.mark_sent()

    async def store(self, value: T, stored_at: float | None = None) -> None:
        if not self._flight:
            return
        result = CacheResult(value, stored_at or time.time())
        seconds = max(1, self._settings.cache_seconds - result.age)
        try:
            await self._backend.put(self._key, self._codec.encode(result), seconds)
        except RedisUnavailable:
            self._flight.state = State.LOST
        else:
            self._flight.state = State.STORED

    async def _find_or_lead(self) -> None:
        deadline = self._context.started + self._settings.deadline_seconds
        lost_races = 0
        while lost_races < _MOST_LOST_RACES:
            data, flight_id = await self._backend.get(self._key, leader_key(self._key))
            self.found = self._codec.decode(data)
            if self.found:
                return
            if flight_id is None:
                if await self._try_to_lead():
                    return
                lost_races += 1
                continue
            ending = await follow(self._backend, self._key, flight_id, self._context, deadline)
            if ending is State.STORED:
                await self._look_up()
            if ending is not State.UNSENT:
                return
            lost_races = 0

    async def _try_to_lead(self) -> bool:
        flight = SingleFlight(self._backend, self._key, self._settings.deadline_seconds)
        if not await flight.try_to_lead():
            return False
        self._flight = flight
        await self._look_up()  # The previous leader may have finished since the first look-up.
        if self.found:
            flight.state = State.STORED
        return True

    async def _look_up(self) -> None:
        (data,) = await self._backend.get(self._key)
        self.found = self._codec.decode(data)
