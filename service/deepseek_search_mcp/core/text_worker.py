"""Shares a worker's CPU for text between profiles.

Jobs are sorted into lanes by size. The lanes run side by side, so a short job never waits for a long one, and within a
lane the profiles take turns. A separate process would cost a copy of each page and some 40 MB more.
"""

import asyncio
from bisect import bisect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from .context import RequestContext
from .turns import Turns

T = TypeVar("T")

# Where each lane ends, in characters. The first runs on the event loop, and each of the others has one thread.
_LANE_ENDS = (30_000, 200_000, 1_000_000)


class TextWorker:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(len(_LANE_ENDS))
        self._lanes = [Turns() for _ in range(len(_LANE_ENDS) + 1)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown()

    async def run(self, work: Callable[[], T], chars: int, context: RequestContext) -> T:
        """`chars` is how much text `work` reads."""
        lane = bisect(_LANE_ENDS, chars)
        async with self._lanes[lane].take(context.profile.name):
            if lane:
                return await asyncio.get_running_loop().run_in_executor(self._threads, work)
            await asyncio.sleep(0)  # Other requests get a turn of the loop between two jobs.
            return work()
