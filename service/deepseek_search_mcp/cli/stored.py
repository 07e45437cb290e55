"""Opens the limits' Redis for a command that only reads it."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ..config.secret import ConfigError
from ..config.settings import Settings
from ..limits.store import LimitStore, open_limit_store
from ..storage.errors import RedisUnavailable


@asynccontextmanager
async def shared_store(settings: Settings) -> AsyncIterator[LimitStore]:
    if not settings.redis_url:
        raise ConfigError(
            "REDIS_URL: not set. Without Redis, usage lives only inside the running server and cannot be read; "
            "give the server and this command the same REDIS_URL."
        )
    try:
        async with open_limit_store(settings) as store:
            yield store
    except RedisUnavailable:
        sys.exit("REDIS_URL: Redis did not answer; `doctor` says why.")
