"""Explains why calls are being refused: a spent budget, or an open circuit breaker."""

from ...auth.credentials import Credentials
from ...auth.profiles import TOOLS
from ...config.settings import Settings
from ...limits.ledger import Ledger
from ...limits.store import open_limit_store
from ...storage.errors import RedisUnavailable
from .finding import Finding, note, problem


async def check_refusals(settings: Settings, credentials: Credentials) -> list[Finding]:
    if not settings.redis_url:
        return []
    async with open_limit_store(settings) as store:
        ledger = Ledger(store, settings)
        try:
            status = await ledger.budget_status(credentials.profiles, credentials.groups)
            breakers = {tool: await store.breaker(tool) for tool in TOOLS}
        except RedisUnavailable:  # stores.py reports that.
            return []
    spent = [
        note(
            f"{budget.whose[0].upper()}{budget.whose[1:]} has spent its {budget.period} budget. "
            f"Wait until {budget.renewal(settings.timezone)}, or raise it."
        )
        for budget in status.budgets
        if budget.is_spent(settings.price)
    ]
    paused = [
        problem(
            f"The circuit breaker for {tool} is open: DeepSeek has failed {state.failures} calls in a row. "
            "It closes by itself after the next good reply. Check the network and DeepSeek's status."
        )
        for tool, state in breakers.items()
        if state.is_open
    ]
    return spent + paused
