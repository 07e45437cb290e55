"""Each profile's tool calls of the last ten minutes. Only counts are stored."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from .store import LimitStore


@dataclass(slots=True)
class Activity:
    calls: int = 0
    served: int = 0
    pending: int = 0

    @property
    def refused(self) -> int:
        """Or failed. Most refusals never reach Redis, so they are what is left."""
        return max(0, self.calls - self.served - self.pending)


async def read_activity(store: LimitStore, only_calls_of: Iterable[str] = ()) -> dict[str, Activity]:
    """By profile."""
    fields = [f"{profile} calls" for profile in only_calls_of]
    flat, found = await store.run("activity", fields=fields or False), defaultdict[str, Activity](Activity)
    for field, count in zip(flat[::2], flat[1::2], strict=True):
        profile, what = field.decode().split(" ")
        setattr(found[profile], what, count)
    return found
