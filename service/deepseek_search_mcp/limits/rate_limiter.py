"""Limits each profile's requests in a sliding window of 60 seconds."""

import math

from ..config.settings import Settings
from ..core.context import RequestContext
from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from ..storage.errors import RedisUnavailable
from .store import LimitStore


class RateLimiter:
    def __init__(self, store: LimitStore, settings: Settings) -> None:
        self._store = store
        self._settings = settings

    async def count_or_refuse(self, context: RequestContext, *, is_handshake: bool = False) -> None:
        if not await self.count(context, is_handshake=is_handshake):
            raise ServiceError(Outcome.REDIS_DOWN)

    async def count(self, context: RequestContext, *, is_handshake: bool = False) -> bool:
        """Raises ServiceError if the profile is over its limit. Returns False if Redis could not count the request."""
        if is_handshake and self._settings.handshakes_per_minute:
            window, limit = f"{context.profile.name} handshakes", self._settings.handshakes_per_minute
        else:
            window = context.profile.name
            limit = context.profile.requests_per_minute or self._settings.requests_per_minute
        try:
            wait_ms = await self._store.count_request(window, context.request_id, limit, not is_handshake)
        except RedisUnavailable:
            return False
        if wait_ms:
            raise ServiceError(Outcome.RATE_LIMITED, limit=limit, retry_after=min(60, math.ceil(wait_ms / 1000)))
        return True
