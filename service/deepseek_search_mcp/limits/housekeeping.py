"""Looks after the ledger while the service runs. Every worker does it, and each step is safe to repeat."""

import asyncio
import itertools
from contextlib import suppress

from ..auth.credentials import Credentials
from ..storage.errors import RedisUnavailable
from .ledger import Ledger

POLL_SECONDS = 1.0
_POLLS_IN_A_SLOW_ROUND = 600


async def keep_ledger(ledger: Ledger, credentials: Credentials) -> None:
    recorded = None
    for poll in itertools.count():
        registry, is_slow_round = credentials.registry, poll % _POLLS_IN_A_SLOW_ROUND == 2
        state = registry, ledger.today().month
        with suppress(RedisUnavailable):
            if registry and (state != recorded or (is_slow_round and poll > 2)):
                await ledger.record_budgets(registry.profiles.values(), registry.groups.values())
                recorded = state
            if is_slow_round:
                await ledger.pack_closed_months()
        await asyncio.sleep(POLL_SECONDS)
