"""Looks after the ledger while the service runs. Every worker does it, and each step is safe to repeat."""

import asyncio
from contextlib import suppress

from ..storage.errors import RedisUnavailable
from .ledger import Ledger

_FIRST_SECONDS, _LATER_SECONDS = 2, 600


async def keep_ledger(ledger: Ledger) -> None:
    await asyncio.sleep(_FIRST_SECONDS)
    while True:
        with suppress(RedisUnavailable):
            await ledger.pack_closed_months()
        await asyncio.sleep(_LATER_SECONDS)
