"""One worker's parts, wired together for the length of its life."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from .api.health import Probes
from .api.mcp.catalog import TOOL_NAMES, catalog
from .api.mcp.sdk import mcp_transport
from .api.router import Gate
from .auth.credentials import Credentials
from .cache.backends import REDIS_TIMEOUT, MemoryBackend, RedisBackend
from .cache.cache import Cache
from .config.settings import Settings
from .core.paid import PaidCalls
from .core.service import Tools
from .deepseek.client import DeepSeek
from .limits.admission import Admission
from .limits.lease_keeper import LeaseKeeper
from .limits.ledger import Ledger
from .limits.rate_limiter import RateLimiter
from .limits.store import LimitStore
from .observability.counters import Counters
from .observability.log import Log
from .observability.reporter import Reporter
from .observability.scrape import Scrape
from .storage.connection import PipelinedConnection, connect


class App:
    """Built in the master and started in each worker, so nothing is read or opened before `lifespan`."""

    _http: ASGIApp

    def __init__(self, settings: Settings, log: Log) -> None:
        self._settings = settings
        self._log = log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await Router(lifespan=self._lifespan).lifespan(scope, receive, send)
        else:
            await self._http(scope, receive, send)

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            try:
                self._http = await self._wire(stack)
            except Exception as error:
                self._log.exception(error)
                raise
            gc.freeze()  # or each full collection walks every imported module
            gc.set_threshold(10_000)  # a call leaves no cycles, so collecting often would only walk the waiting ones
            yield

    async def _wire(self, stack: AsyncExitStack) -> ASGIApp:
        settings, log = self._settings, self._log
        report = Reporter(log, Counters() if settings.metrics_token else None)
        credentials = Credentials(settings, report.secret_file)
        stack.callback(asyncio.create_task(_watch(credentials)).cancel)

        store = LimitStore.open(settings, partial(report.redis_failed, "limits"))
        stack.push_async_callback(store.link.close)
        ledger, pulse = Ledger(store, settings), LeaseKeeper(store, settings)
        await stack.enter_async_context(pulse.beating())
        admission = Admission(pulse, ledger, settings)
        _also_on_sigterm(admission.drain)

        upstream = DeepSeek(settings)
        stack.push_async_callback(upstream.close)
        paid = PaidCalls(admission, upstream, credentials, settings)
        cache = self._cache(stack, credentials, report)
        tools = Tools(paid, cache, ledger, stack.enter_context(ThreadPoolExecutor(2)), settings)
        sdk = mcp_transport(tools, catalog(settings), log)
        await stack.enter_async_context(sdk.run())

        async def is_ready() -> bool:
            return credentials.ready and not admission.draining and await store.is_ready()

        window = RateLimiter(store, settings.requests_per_minute)
        gate = Gate(sdk.handle_request, TOOL_NAMES, window, credentials, settings, log, report.request)
        token = settings.metrics_token.get_secret_value() if settings.metrics_token else ""
        return Probes(gate, is_ready, Scrape(store, ledger, credentials, settings) if token else None, token)

    def _cache(self, stack: AsyncExitStack, credentials: Credentials, report: Reporter) -> Cache | None:
        if not self._settings.cache_seconds:
            return None
        if not (url := self._settings.cache_redis_url):
            return Cache(MemoryBackend(), credentials, self._settings)
        link = PipelinedConnection(
            connect(url.get_secret_value()), REDIS_TIMEOUT, partial(report.redis_failed, "cache")
        )
        stack.push_async_callback(link.close)
        return Cache(RedisBackend(link), credentials, self._settings)


async def _watch(credentials: Credentials) -> None:
    """Each request also looks, so this is for waiting calls, the log and the metrics."""
    while True:
        await asyncio.sleep(1)
        credentials.refresh(thorough=True)


def _also_on_sigterm(action: Callable[[], None]) -> None:
    """uvicorn tells an app of a shutdown only after its requests have ended, which is too late for a queue."""
    loop, uvicorns = asyncio.get_running_loop(), signal.getsignal(signal.SIGTERM)

    def handle(number: int, frame: object) -> None:
        loop.call_soon_threadsafe(action)
        if callable(uvicorns):
            uvicorns(number, None)

    signal.signal(signal.SIGTERM, handle)
