"""One call's way through admission, as its worker sees it."""

import asyncio
from dataclasses import dataclass, field
from typing import Protocol

from ..config.profiles import Profile
from ..outcomes import Outcome


class Caller(Protocol):
    profile: Profile

    def gone(self) -> Outcome | None:
        """Why the call should not be sent after all, if there is a reason."""

    def watch(self) -> None:
        """The call has begun to wait: from now on, notice a hang-up."""


@dataclass(eq=False)
class Ticket:
    name: str  # as lua/slots.lua describes it
    caller: Caller
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    refusal: Outcome | None = None
    confirmed_at: float = 0  # when its lease was last asked for, on the loop's clock
    sent: bool = False

    def refuse(self, outcome: Outcome) -> None:
        self.refusal = outcome
        self.wake.set()
