"""The only way to a paid request: admission, then DeepSeek, then the settle."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from ..auth.credentials import Credentials
from ..config.settings import Settings
from ..deepseek.client import DeepSeek
from ..limits.admission import Admission
from .context import RequestContext
from .outcomes import Billing, ServiceError

T = TypeVar("T")


class PaidCalls:
    def __init__(self, admission: Admission, upstream: DeepSeek, credentials: Credentials, settings: Settings) -> None:
        self._admission = admission
        self._upstream = upstream
        self._credentials = credentials
        self._settings = settings

    async def send(
        self,
        context: RequestContext,
        tool: str,
        payload: dict[str, object],
        read: Callable[[dict[str, Any]], Awaitable[T]],
        before_sending: Callable[[], Awaitable[None]] | None = None,
    ) -> T:
        """`read` turns the reply into a result, or raises the ServiceError that says how it is billed."""
        loop = asyncio.get_running_loop()
        queued = time.perf_counter()
        try:
            async with self._admission.lease(context, tool, context.started + self._settings.queue_seconds) as on_sent:
                admitted = time.perf_counter()
                context.queue_seconds = admitted - queued
                self._credentials.refresh()
                if reason := context.gone():
                    raise ServiceError(reason)
                if before_sending:
                    await before_sending()
                seconds_left = context.started + self._settings.deadline_seconds - loop.time()
                key = self._credentials.api_key or ""
                context.billing = Billing.UNKNOWN
                try:
                    document = await self._upstream.ask(tool, payload, key, on_sent, seconds_left)
                finally:
                    context.upstream_seconds = time.perf_counter() - admitted
                result = await read(document)
        except ServiceError as stop:
            context.billing = stop.outcome.billing
            if context.queue_seconds is None:
                context.queue_seconds = time.perf_counter() - queued
            raise
        context.billing = Billing.BILLED
        return result
