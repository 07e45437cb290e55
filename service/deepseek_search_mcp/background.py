"""Keeps a worker's background tasks running."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

# Short beside a lease's 8 s, and long enough that a task that keeps failing cannot flood the log.
RESTART_SECONDS = 1.0


async def supervise(name: str, work: Callable[[], Awaitable[None]]) -> None:
    """Runs `work` until it returns or is cancelled. Whenever it raises, that is logged and it is started again."""
    while True:
        try:
            return await work()
        except Exception:
            logging.getLogger(f"task.{name}").exception("")  # observability/log.py keeps only its type and location.
        await asyncio.sleep(RESTART_SECONDS)


@asynccontextmanager
async def in_background(name: str, work: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
    """Supervises `work` in a task of its own, until the block ends."""
    task = asyncio.create_task(supervise(name, work))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
