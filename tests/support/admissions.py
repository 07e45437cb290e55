"""Several workers' limits on a real Redis, in the test's process, where it can decide when a request leaves."""

import contextlib
import secrets
import time

from deepseek_search_mcp.auth.profiles import Profile
from deepseek_search_mcp.config.settings import Settings
from deepseek_search_mcp.core.context import RequestContext
from deepseek_search_mcp.limits.admission import Admission
from deepseek_search_mcp.limits.ledger import Ledger
from deepseek_search_mcp.limits.store import open_limit_store


def lease(admission, profile=None):
    return admission.lease("search", RequestContext(profile or Profile("alice")))


@contextlib.asynccontextmanager
async def three_workers(redis_url, clock=time.time, **environ):
    """Yields their admissions, and the store and ledger of one of them."""
    usual = {"REDIS_URL": redis_url, "MCP_REDIS_PREFIX": f"test-{secrets.token_hex(4)}", "MCP_QUEUE_SECONDS": "60"}
    settings = Settings.load(usual | environ)
    async with contextlib.AsyncExitStack() as stack:
        workers = []
        for _ in range(3):
            store = await stack.enter_async_context(open_limit_store(settings))
            ledger = Ledger(store, settings, clock)
            workers.append(await stack.enter_async_context(Admission(store, ledger, settings)))
        yield workers, store, ledger
