"""Budgets that refuse calls now. That is their job, so it is no fault, but it explains the refusals."""

from ...auth.credentials import Credentials
from ...config.settings import Settings
from ...limits.ledger import Ledger
from ...limits.store import LimitStore
from ...storage.connection import RedisUnavailable
from .finding import Finding, note


async def check_budgets(settings: Settings, credentials: Credentials) -> list[Finding]:
    if not settings.redis_url:
        return []
    store = LimitStore.open(settings)
    ledger = Ledger(store, settings)
    try:
        today = await ledger.standing(credentials.profiles)
    except RedisUnavailable:  # stores.py reports it
        return []
    finally:
        await store.link.close()
    budgets = [("The service", today.service, "MCP_DAILY_BUDGET")]
    budgets += [(f"Profile {name}", budget, "its daily_budget") for name, budget in today.profiles.items()]
    return [
        note(f"{who} has spent today's budget; wait until {ledger.renewal(ledger.today())}, or raise {setting}.")
        for who, budget, setting in budgets
        if budget and budget.left < settings.price
    ]
