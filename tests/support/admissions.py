"""Workers' limits on a real Redis, but in the test's process, where it can decide when a request leaves."""

import asyncio
import contextlib
import secrets
import time

from deepseek_search_mcp.auth.profiles import Profile
from deepseek_search_mcp.config.settings import Settings
from deepseek_search_mcp.limits.admission import Admission
from deepseek_search_mcp.limits.lease_keeper import LeaseKeeper
from deepseek_search_mcp.limits.ledger import Ledger
from deepseek_search_mcp.limits.store import LimitStore


class Caller:
    profile = Profile("alice")
    gone = watch = staticmethod(lambda: None)


def lease(admission):
    return admission.lease(Caller, "search", asyncio.get_running_loop().time() + 60)


@contextlib.asynccontextmanager
async def three_workers(redis_url, clock=time.time, **environ):
    """Their admissions, and the store and ledger of one."""
    settings = Settings.load({"REDIS_URL": redis_url, "MCP_REDIS_PREFIX": f"test-{secrets.token_hex(4)}"} | environ)
    async with contextlib.AsyncExitStack() as stack:
        workers = []
        for _ in range(3):
            store = LimitStore.open(settings)
            stack.push_async_callback(store.link.close)
            await stack.enter_async_context((pulse := LeaseKeeper(store, settings)).beating())
            workers.append(Admission(pulse, ledger := Ledger(store, settings, clock), settings))
        yield workers, store, ledger
