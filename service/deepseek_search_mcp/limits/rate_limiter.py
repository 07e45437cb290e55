"""Each profile's requests in the last 60 seconds."""

import math

from ..auth.profiles import Profile
from ..core.outcomes import Outcome, ServiceError
from ..storage.connection import RedisUnavailable
from .store import LimitStore


class OverWindow(ServiceError):
    def __init__(self, limit: int, wait: int) -> None:
        super().__init__(Outcome.RATE_LIMITED, limit=limit, wait=wait)
        self.wait = wait


class RateLimiter:
    def __init__(self, store: LimitStore, default_limit: int) -> None:
        self._store = store
        self._default_limit = default_limit

    async def count(self, profile: Profile, request_id: str) -> bool:
        """Raises OverWindow, or says whether Redis could count the request."""
        limit = profile.requests_per_minute or self._default_limit
        try:
            wait_ms = await self._store.run("window", profile.name, request_id, limit)
        except RedisUnavailable:
            return False
        if wait_ms:
            raise OverWindow(limit, min(60, math.ceil(wait_ms / 1000)))
        return True
