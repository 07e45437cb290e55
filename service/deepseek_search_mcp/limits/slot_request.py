"""One call's way through admission, as its worker sees it."""

import asyncio
from dataclasses import dataclass, field
from typing import Protocol

from ..auth.profiles import Profile
from ..core.outcomes import Outcome

LATE = 0.04  # pacing's window has 0.1 s to spare; a request that leaves later than this says so


class Caller(Protocol):
    profile: Profile
    started: float  # on the loop's clock

    def gone(self) -> Outcome | None:
        """Why the call should not be sent after all, if there is a reason."""

    def watch(self) -> None:
        """The call has begun to wait: from now on, notice a hang-up."""


@dataclass(eq=False)
class SlotRequest:
    name: str  # as lua/slots.lua describes it
    caller: Caller
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    refusal: Outcome | None = None
    confirmed_at: float = 0  # when its lease was last asked for, on the loop's clock
    sent: bool = False

    def is_late(self, now: float) -> bool:
        return now - self.confirmed_at > LATE

    def refuse(self, outcome: Outcome) -> None:
        self.refusal = outcome
        self.wake.set()
