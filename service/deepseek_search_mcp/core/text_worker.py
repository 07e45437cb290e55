"""Runs work on long texts in a thread, so that it does not block the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from .context import RequestContext

T = TypeVar("T")

_LONG_TEXT_CHARS = 30_000


class TextWorker:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)  # Ranking holds the GIL, so a second thread would only add memory.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    async def run(self, work: Callable[[], T], chars: int, context: RequestContext) -> T:
        """`chars` is how much text `work` reads."""
        if chars < _LONG_TEXT_CHARS:
            return work()
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)
