"""Lets identical calls, on any worker, share one request. One call leads, and the others follow it.

<key>:leader        The id of the current flight. It expires unless the leader keeps renewing it.
<key>:<flight id>   That flight's state, the word of the outcome with which it failed, or a
                        result that is not stored.
"""

import asyncio
import os
from contextlib import suppress
from enum import Enum

from ..core.context import RequestContext
from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from ..storage.errors import RedisUnavailable
from .backends import CacheBackend

_LEADER_SECONDS = 4
_FINAL_STATE_SECONDS = 5
_POLL_SECONDS = 0.04
_RESULT = b"result:"
_OUTAGE_SECONDS = 2.5  # Followers wait this long for a failing cache, so that a short stall does not make each one pay.


class Progress(Enum):
    UNSENT = b"unsent"
    SENT = b"sent"
    STORED = b"stored"
    LOST = b""  # The cache lost the flight or could not store its result, so each follower has to go on alone.


# Where a flight stands: its progress, the outcome with which its request failed, or a result that is not stored.
State = Progress | Outcome | bytes


def leader_key(key: str) -> str:
    return f"{key}:leader"


class SingleFlight:
    """The leader's side of a flight."""

    def __init__(self, backend: CacheBackend, key: str, call_seconds: float) -> None:
        self.state: State = Progress.UNSENT
        self._backend = backend
        self._id = os.urandom(8).hex()
        self._leader_key = leader_key(key)
        self._state_key = f"{key}:{self._id}"
        self._state_seconds = call_seconds + _LEADER_SECONDS + _FINAL_STATE_SECONDS
        self._renewal: asyncio.Task[None] | None = None

    async def try_to_lead(self) -> bool:
        """After a True, `finish` must be called."""
        await self._publish_state(self._state_seconds)  # First, so that no follower finds a flight without a state.
        if not await self._take_or_renew_lock():
            await self._backend.delete(self._state_key)
            return False
        self._renewal = asyncio.create_task(self._renew_forever())
        return True

    async def mark_sent(self) -> bool:
        """False if this leader stalled for so long that a follower has taken over."""
        if not await self._take_or_renew_lock():
            return False
        self.state = Progress.SENT
        await self._publish_state(self._state_seconds)
        return True

    async def finish(self) -> None:
        """Tells the followers the final `state`."""
        if self._renewal:
            self._renewal.cancel()
        with suppress(RedisUnavailable):
            try:
                await self._publish_state(_FINAL_STATE_SECONDS)
            except RedisUnavailable:
                await self._backend.delete(self._state_key)  # A full Redis refuses writes, but it still deletes.
            await self._backend.unlock(self._leader_key, self._id.encode())

    async def _take_or_renew_lock(self) -> bool:
        return await self._backend.lock(self._leader_key, self._id.encode(), _LEADER_SECONDS)

    async def _publish_state(self, seconds: float) -> None:
        await self._backend.put(self._state_key, _encode_state(self.state), seconds)

    async def _renew_forever(self) -> None:
        while True:
            await asyncio.sleep(_LEADER_SECONDS / 4)
            with suppress(RedisUnavailable):
                await self._take_or_renew_lock()


async def follow(
    backend: CacheBackend, key: str, flight_id: bytes, context: RequestContext, deadline: float
) -> Progress | bytes:
    """Waits for that flight's end. Returns STORED, UNSENT, LOST or its result, and raises its failure."""
    context.watch_connection()
    state_key = f"{key}:{flight_id.decode(errors='replace')}"
    now = asyncio.get_running_loop().time
    last_answer, cache_has_failed = now(), False
    while now() + _POLL_SECONDS < deadline:
        await asyncio.sleep(_POLL_SECONDS)
        if reason := context.cancel_reason():
            raise ServiceError(reason)
        try:
            current_flight, stored_state = await backend.get(leader_key(key), state_key)
        except RedisUnavailable:
            if now() - last_answer > _OUTAGE_SECONDS:
                return Progress.LOST
            cache_has_failed = True
            continue
        last_answer = now()

        state = _parse_state(stored_state or b"")
        if isinstance(state, Outcome):
            raise ServiceError(state)
        leader_is_alive = current_flight == flight_id
        if leader_is_alive and state in (Progress.UNSENT, Progress.SENT):
            continue
        if state is not Progress.SENT:
            return state
        if cache_has_failed:  # The leader may be well, and only unable to report.
            return Progress.LOST
        break  # The leader died after it had sent the request, which must not be sent again.
    raise ServiceError(Outcome.SHARED_CALL_LOST)


def _encode_state(state: State) -> bytes:
    if isinstance(state, Progress):
        return state.value
    return state.word.encode() if isinstance(state, Outcome) else _RESULT + state


def _parse_state(stored: bytes) -> State:
    if stored.startswith(_RESULT):
        return stored.removeprefix(_RESULT)
    try:
        return Progress(stored)
    except ValueError:
        return Outcome.from_word(stored.decode(errors="replace")) or Progress.LOST
