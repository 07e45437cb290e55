"""Identical calls in flight, on any worker: one leads and the others follow.

`<key>:leader` names the flight while its leader lives. `<key>:<flight>` tells the followers how it stands.
"""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from ..core.outcomes import Outcome, ServiceError
from ..limits.slot_request import Caller
from ..storage.connection import RedisUnavailable
from .backends import CacheBackend

UNSENT, SENT, STORED = b"unsent", b"sent", b"stored"  # or the word of the outcome that it failed with
_LEADER_SECONDS = 4
_ENDING_SECONDS = 5
_POLL_SECONDS = 0.04
_PATIENCE = 2.5  # for a cache that fails, so that a short stall does not make every follower pay


class SingleFlight:
    def __init__(self, backend: CacheBackend, key: str, longest: float) -> None:
        self._backend = backend
        self._key = key
        self._leader_key = f"{key}:leader"
        self._name = os.urandom(8).hex()
        self._longest = longest + _LEADER_SECONDS + _ENDING_SECONDS
        self.state: bytes | None = UNSENT  # None: the followers are on their own

    async def try_to_lead(self) -> bool:
        await self._publish(self._longest)  # first, so that no follower finds a flight without a state
        if await self._backend.put(self._leader_key, self._name.encode(), _LEADER_SECONDS, if_absent=True):
            return True
        await self._backend.drop(f"{self._key}:{self._name}")
        return False

    async def mark_sent(self) -> None:
        self.state = SENT
        with suppress(RedisUnavailable):
            await self._publish(self._longest)

    @asynccontextmanager
    async def leading(self) -> AsyncIterator[None]:
        """On leaving, the followers learn `state`."""
        ended = asyncio.Event()
        renewal = asyncio.create_task(self._renew(ended))
        try:
            yield
        finally:
            ended.set()
            await renewal
            ours = [self._leader_key]
            try:
                await self._publish(_ENDING_SECONDS)
            except RedisUnavailable:
                ours.append(f"{self._key}:{self._name}")  # a full Redis still deletes
            with suppress(RedisUnavailable):
                await self._backend.drop(*ours)

    async def follow(self, name: bytes, caller: Caller, deadline: float) -> bytes | None:
        """UNSENT or STORED once that flight is over, or None if the cache lost it. A failure is raised as ours."""
        caller.watch()
        state_key = f"{self._key}:{name.decode(errors='replace')}"
        clock = asyncio.get_running_loop().time
        answered_at, has_failed = clock(), False
        while clock() + _POLL_SECONDS < deadline:
            await asyncio.sleep(_POLL_SECONDS)
            if reason := caller.gone():
                raise ServiceError(reason)
            try:
                leader, state = await self._backend.get(self._leader_key, state_key)
            except RedisUnavailable:
                if clock() - answered_at > _PATIENCE:
                    raise
                has_failed = True
                continue
            answered_at = clock()
            if state in (UNSENT, SENT) and leader == name:
                continue
            if state == SENT and not has_failed:  # its leader died
                break
            if outcome := Outcome.__members__.get((state or b"").decode(errors="replace").upper()):
                raise ServiceError(outcome)
            return state if state in (UNSENT, STORED) else None
        raise ServiceError(Outcome.SHARED_CALL_LOST)

    async def _publish(self, seconds: float) -> None:
        await self._backend.put(f"{self._key}:{self._name}", self.state or b"", seconds)

    async def _renew(self, ended: asyncio.Event) -> None:
        while not ended.is_set():
            try:
                await asyncio.wait_for(ended.wait(), _LEADER_SECONDS / 4)
            except TimeoutError:
                with suppress(RedisUnavailable):
                    await self._backend.put(self._leader_key, self._name.encode(), _LEADER_SECONDS)
