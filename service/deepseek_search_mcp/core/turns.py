"""A lock that the waiting profiles get in turn."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary


class Turns:
    """Only the first waiting call of each profile is in the shared line, so a profile's backlog delays no other."""

    def __init__(self) -> None:
        self._shared = asyncio.Lock()
        self._by_profile: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def has_call_of(self, profile: str) -> bool:
        """Whether one of its calls holds the lock or waits for it."""
        return profile in self._by_profile

    @asynccontextmanager
    async def take(self, profile: str) -> AsyncIterator[None]:
        async with self._by_profile.setdefault(profile, asyncio.Lock()), self._shared:
            yield
