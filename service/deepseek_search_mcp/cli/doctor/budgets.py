"""Names the budgets that are spent. That is not a problem, but it explains why calls are refused."""

from ...auth.credentials import Credentials
from ...config.settings import Settings
from ...limits.ledger import Ledger
from ...limits.store import open_limit_store
from ...storage.errors import RedisUnavailable
from .finding import Finding, note


async def check_budgets(settings: Settings, credentials: Credentials) -> list[Finding]:
    if not settings.redis_url:
        return []
    async with open_limit_store(settings) as store:
        ledger = Ledger(store, settings)
        try:
            today = await ledger.budget_status(credentials.profiles)
        except RedisUnavailable:  # stores.py reports that.
            return []
    budgets = [("The service", today.service, "MCP_DAILY_BUDGET")]
    budgets += [(f"Profile {name}", budget, "its daily_budget") for name, budget in today.profiles.items()]
    return [
        note(f"{who} has spent today's budget; wait until {ledger.renewal(ledger.today())}, or raise {setting}.")
        for who, budget, setting in budgets
        if budget and budget.left < settings.price
    ]
