"""One call's use of the cache: it finds a stored result, follows an identical call, or leads the calls that follow.

A call that is still waiting for admission is followed only by calls of its own profile, so that nobody waits on
another profile's cap or budget. In a shared cache that takes two flights: one for the profile, which starts at once,
and one for everybody, which starts when the request is about to be sent.
"""

import time
from contextlib import suppress
from enum import Enum, auto
from typing import Generic, NamedTuple, TypeVar

from ..config.settings import Settings
from ..core.outcomes import Outcome
from ..core.page_memory import MAX_EXPANSION, Hold
from ..core.results import CacheResult
from ..storage.errors import RedisUnavailable
from .backends import CacheBackend
from .codecs import Codec
from .single_flight import Progress, SingleFlight, State, follow, leader_key

T = TypeVar("T")

_MOST_LOST_RACES = 10  # More than this means that the leader's key holds something unreadable.
_LARGE_ENTRY_BYTES = 100_000


class Miss(Enum):
    ABSENT = auto()
    UNREADABLE = auto()  # A value is stored, but it has to be replaced.


class Keys(NamedTuple):
    result: str
    profile_flight: str  # The same as `result`, unless the cache is shared.


class Entry(Generic[T]):
    """Implements core.interfaces.CacheEntry. If the cache fails at any step, the call goes on without it."""

    def __init__(self, backend: CacheBackend, keys: Keys, codec: Codec[T], memory: Hold, settings: Settings) -> None:
        self._state: CacheResult[T] | Miss = Miss.ABSENT
        self._backend = backend
        self._keys = keys
        self._codec = codec
        self._context = memory.context
        self._memory = memory
        self._settings = settings
        self._flights: list[SingleFlight] = []  # Those that this call leads.

    async def find(self) -> CacheResult[T] | None:
        with suppress(RedisUnavailable):
            await self._find_or_lead()
        return self._state if isinstance(self._state, CacheResult) else None

    async def claim(self) -> bool:
        with suppress(RedisUnavailable):
            if self._flights and not await self._claim_flights():
                await self.end_flights(Progress.UNSENT)
                return False
        for flight in self._flights:
            flight.state = Progress.SENT
        return True

    async def store(self, value: T, stored_at: float | None = None) -> None:
        result = CacheResult(value, stored_at or time.time())
        seconds = max(1, self._settings.cache_seconds - result.age)
        try:
            await self._backend.put(self._keys.result, self._codec.encode(result), seconds)
        except RedisUnavailable:
            await self.end_flights(Progress.LOST)
        else:
            await self.end_flights(Progress.STORED)

    async def fail(self, outcome: Outcome) -> None:
        """Followers share the failure of a request that was sent. After an earlier failure, one of them takes over."""
        await self.end_flights(outcome if any(each.state is Progress.SENT for each in self._flights) else None)

    async def share(self, value: T) -> None:
        await self.end_flights(self._codec.encode(CacheResult(value, time.time())))

    async def end_flights(self, state: State | None = None) -> None:
        while self._flights:
            flight = self._flights.pop(0)
            flight.state = state or flight.state
            await flight.finish()

    async def _find_or_lead(self) -> None:
        deadline = self._context.started + self._settings.deadline_seconds
        lost_races = 0
        while lost_races < _MOST_LOST_RACES and not await self._look_up():
            leaders = await self._backend.get(*map(leader_key, self._keys))
            running = [(key, flight_id) for key, flight_id in zip(self._keys, leaders, strict=True) if flight_id]
            if running:
                key, flight_id = running[0]
                ending = await follow(self._backend, key, flight_id, self._context, deadline)
                if isinstance(ending, bytes):
                    self._state = self._codec.decode(ending) or Miss.ABSENT
                elif ending is Progress.STORED:
                    await self._look_up()
                if ending is not Progress.UNSENT:
                    return
            elif not await self._lead(self._keys.profile_flight):
                lost_races += 1
            elif await self._was_stored_meanwhile():
                await self.end_flights()
            else:
                return

    async def _claim_flights(self) -> bool:
        is_shared = self._keys.result != self._keys.profile_flight
        if is_shared and not await self._lead(self._keys.result):
            return False
        if await self._was_stored_meanwhile():
            return False
        return all([await flight.mark_sent() for flight in self._flights])

    async def _lead(self, key: str) -> bool:
        flight = SingleFlight(self._backend, key, self._settings.deadline_seconds)
        if not await flight.try_to_lead():
            return False
        self._flights.append(flight)
        return True

    async def _look_up(self, key: str = "") -> bool:
        key = key or self._keys.result
        if not (size := await self._backend.size(key)):
            return False
        if size > _LARGE_ENTRY_BYTES:
            # A cache hit holds no slot, so it may wait until the call's deadline.
            await self._memory.wait_for_room(self._settings.deadline_seconds)
            self._memory.add(MAX_EXPANSION * size)
        (data,) = await self._backend.get(key)
        self._state = self._codec.decode(data) or (Miss.ABSENT if data is None else Miss.UNREADABLE)
        if isinstance(self._state, Miss):
            self._memory.add(-self._memory.size)  # Otherwise the call could wait for memory that it holds itself.
        return isinstance(self._state, CacheResult)

    async def _was_stored_meanwhile(self) -> bool:
        return self._state is not Miss.UNREADABLE and await self._backend.size(self._keys.result) > 0
