"""A call that asks for a slot."""

import asyncio
from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.context import RequestContext
from ..core.outcomes import Outcome


class CallId(NamedTuple):
    """Names one call in Redis. It carries all that the scripts must know in order to queue the call."""

    worker: str
    serial: int
    tool: str
    profile_slots: int  # The most slots that its profile may hold with it, or 0 for no such limit.
    profile: str

    def __str__(self) -> str:
        """The form that `parse` in lua/slots.lua reads."""
        return f"{self.worker} {self.serial} {self.tool} {self.profile_slots} {self.profile}"


@dataclass(slots=True, eq=False)
class SlotRequest:
    call: CallId
    context: RequestContext
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    refusal: Outcome | None = None

    def refuse(self, outcome: Outcome) -> None:
        self.refusal = outcome
        self.woken.set()
