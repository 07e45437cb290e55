"""The only way to a paid request: admission, then DeepSeek, then the settle."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from ..auth.credentials import Credentials
from ..config.settings import Settings
from ..deepseek.client import DeepSeek
from ..limits.admission import Admission
from .context import Exchange
from .outcomes import Billing, Stop

T = TypeVar("T")


class PaidCalls:
    def __init__(self, admission: Admission, upstream: DeepSeek, credentials: Credentials, settings: Settings) -> None:
        self._admission = admission
        self._upstream = upstream
        self._credentials = credentials
        self._settings = settings

    async def send(
        self,
        exchange: Exchange,
        tool: str,
        payload: dict[str, object],
        read: Callable[[dict[str, Any]], Awaitable[T]],
        before_sending: Callable[[], Awaitable[None]] | None = None,
    ) -> T:
        """`read` turns the reply into a result, or raises the Stop that says how it is billed."""
        loop = asyncio.get_running_loop()
        queued = time.perf_counter()
        try:
            async with self._admission.lease(
                exchange, tool, exchange.started + self._settings.queue_seconds
            ) as on_sent:
                admitted = time.perf_counter()
                exchange.queue_seconds = admitted - queued
                self._credentials.refresh()
                if reason := exchange.gone():
                    raise Stop(reason)
                if before_sending:
                    await before_sending()
                seconds_left = exchange.started + self._settings.deadline_seconds - loop.time()
                key = self._credentials.api_key or ""
                exchange.billing = Billing.UNKNOWN
                try:
                    document = await self._upstream.ask(tool, payload, key, on_sent, seconds_left)
                finally:
                    exchange.upstream_seconds = time.perf_counter() - admitted
                result = await read(document)
        except Stop as stop:
            exchange.billing = stop.outcome.billing
            if exchange.queue_seconds is None:
                exchange.queue_seconds = time.perf_counter() - queued
            raise
        exchange.billing = Billing.BILLED
        return result
