"""Builds one worker's objects and connects them. It contains no rule of its own."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

import starlette.routing
from starlette.types import ASGIApp, Receive, Scope, Send

from .api.health import HealthMiddleware
from .api.mcp.endpoint import McpEndpoint
from .api.mcp.sdk import SdkServer
from .api.mcp.tools import Tools
from .api.router import Endpoint, Router
from .api.searxng.endpoint import SearxngEndpoint
from .api.searxng.search import Search as SearxngSearch
from .api.tavily.endpoint import TavilyEndpoint
from .api.tavily.extract import Extract
from .api.tavily.search import Search
from .api.usage import UsageEndpoint
from .auth.credentials import Credentials
from .background import in_background
from .cache.cache import open_cache
from .config.notify_urls import load_receivers
from .config.settings import Settings
from .core.batch import BatchFetcher
from .core.service import Service
from .core.text_worker import TextWorker
from .deepseek.client import DeepSeekClient
from .limits.admission import Admission
from .limits.housekeeping import keep_ledger
from .limits.ledger import Ledger
from .limits.rate_limiter import RateLimiter
from .limits.store import open_limit_store
from .observability.alerts import Alerts
from .observability.counters import Counters
from .observability.log import Log
from .observability.notifier import Notifier
from .observability.reporter import Reporter
from .observability.scrape import MetricsPage


class App:
    """A plain ASGI application: gunicorn runs it in production, and tests can run it in their own process.

    It reads and opens nothing until its lifespan starts, because gunicorn creates it before it forks the workers.
    """

    _http: ASGIApp
    _admission: Admission

    def __init__(
        self, settings: Settings, log: Log, shared_folder: Path, on_started: Callable[["App"], None] = lambda app: None
    ) -> None:
        """`shared_folder` is a temporary folder that all workers of this server can write to."""
        self._shared_folder = shared_folder
        self._settings = settings
        self._log = log
        self._on_started = on_started

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await starlette.routing.Router(lifespan=self._lifespan).lifespan(scope, receive, send)
        else:
            await self._http(scope, receive, send)

    def drain(self) -> None:
        """Lets the calls in flight finish, and refuses all others."""
        self._admission.drain()

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            try:
                await self._build(stack)
            except Exception as error:
                self._log.exception(error)
                raise
            self._on_started(self)
            yield

    async def _build(self, stack: AsyncExitStack) -> None:
        settings, enter = self._settings, stack.enter_async_context
        reporter = Reporter(self._log, Counters() if settings.metrics_token else None)
        credentials = Credentials(settings, reporter.secret_file_changed)
        await enter(in_background("file_watcher", credentials.watch_files))

        store = await enter(open_limit_store(settings, partial(reporter.redis_failed, "limits")))
        ledger = Ledger(store, settings)
        await enter(in_background("ledger", partial(keep_ledger, ledger, credentials)))
        admission = self._admission = await enter(Admission(store, ledger, settings, reporter.breaker_changed))
        cache = await enter(open_cache(settings, credentials, partial(reporter.redis_failed, "cache")))
        deepseek = await enter(DeepSeekClient(settings, credentials))
        service = Service(cache, admission, deepseek, settings)

        if receivers := load_receivers(settings.notify_urls):
            notifier = stack.enter_context(Notifier(receivers, self._log))
            alerts = Alerts(notifier, store, deepseek, credentials, settings, self._shared_folder)
            reporter.add_listener(alerts.observe)
            await enter(in_background("alerts", alerts.watch_service))
            await enter(in_background("balance", alerts.watch_balance))

        rate_limiter = RateLimiter(store, settings)
        text_worker = stack.enter_context(TextWorker())
        sdk = SdkServer()
        await enter(sdk.running())
        tools = Tools(service, text_worker, settings)
        endpoints: dict[str, Endpoint] = {
            settings.path: McpEndpoint(tools, sdk, rate_limiter, credentials, settings, reporter)
        }

        base = settings.path.rstrip("/")
        if settings.usage_api:
            endpoints[f"{base}/usage"] = UsageEndpoint(ledger, rate_limiter, credentials, settings)
        if settings.searxng_api:
            searxng = SearxngEndpoint(
                SearxngSearch(service, text_worker, settings), rate_limiter, credentials, settings
            )
            endpoints |= {f"{base}/searxng{ending}": searxng for ending in ("", "/", "/search")}
            endpoints[f"{base}/searxng/config"] = SearxngEndpoint(None, rate_limiter, credentials, settings)
        if settings.tavily_api:
            search = Search(service, text_worker, settings)
            count, report = rate_limiter.count_or_refuse, partial(reporter.request_ended, status=200)
            fetcher = BatchFetcher(
                service, text_worker, count, reporter.to_service_error, report, settings.queue_seconds
            )
            extract = Extract(await enter(fetcher), settings, reporter)
            endpoints[f"{base}/search"] = TavilyEndpoint("search", search, rate_limiter, credentials, settings)
            endpoints[f"{base}/extract"] = TavilyEndpoint("fetch", extract, rate_limiter, credentials, settings)

        async def is_ready() -> bool:
            return credentials.ready and not admission.draining and await store.is_ready()

        metrics = MetricsPage(store, ledger, credentials, settings)
        metrics_token = settings.metrics_token.get_secret_value() if settings.metrics_token else None
        self._http = HealthMiddleware(Router(endpoints, settings, reporter), is_ready, metrics, metrics_token)
