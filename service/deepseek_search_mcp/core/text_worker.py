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
# In one pass of the event loop, jobs of the first lane run without waiting until they add up to this much, which is
# about ten searches. Calls that arrive together then stay together, and that saves a tenth of their CPU.
_CHARS_WITHOUT_WAITING = 80_000
_LEAST_JOB_CHARS = 4_000  # What a job counts for, however little it reads.


class TextWorker:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(len(_LANE_ENDS))
        self._lanes = [Turns() for _ in range(len(_LANE_ENDS) + 1)]
        self._chars_in_this_pass = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown()

    async def run(self, work: Callable[[], T], chars: int, context: RequestContext) -> T:
        """`chars` is how much text `work` reads."""
        lane, profile = bisect(_LANE_ENDS, chars), context.profile.name
        if not lane and not self._lanes[0].has_call_of(profile) and self._take_from_this_pass(chars):
            return work()
        async with self._lanes[lane].take(profile):
            if lane:
                return await asyncio.get_running_loop().run_in_executor(self._threads, work)
            await asyncio.sleep(0)  # Other requests get a pass of the loop between two jobs.
            return work()

    def _take_from_this_pass(self, chars: int) -> bool:
        total = self._chars_in_this_pass + max(chars, _LEAST_JOB_CHARS)
        if total > _CHARS_WITHOUT_WAITING:
            return False
        if not self._chars_in_this_pass:
            asyncio.get_running_loop().call_soon(self._end_pass)
        self._chars_in_this_pass = total
        return True

    def _end_pass(self) -> None:
        self._chars_in_this_pass = 0
