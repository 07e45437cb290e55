"""Who made a request, and whether they still want the answer."""

import asyncio
import os
from dataclasses import dataclass, field, replace
from typing import Protocol

from ..auth.credentials import AcceptedToken
from ..auth.profiles import Profile
from .budgets import Budget
from .errors import ServiceError
from .outcomes import Billing, Outcome

ANONYMOUS = Profile("")


class Connection(Protocol):
    """The caller's connection, as far as a waiting call needs to know it."""

    def watch(self) -> None:
        """Starts to watch for a disconnect. That costs a task, so only calls that wait do it."""

    @property
    def is_closed(self) -> bool: ...


@dataclass(slots=True)
class CallStats:
    """What the steps of a call record for the log, the metrics and the alerts."""

    tool: str = ""
    billing: Billing = Billing.FREE
    queue_seconds: float | None = None
    upstream_seconds: float | None = None
    budgets: list[Budget] = field(default_factory=list)  # Those that apply to the call, as they stood after it.


@dataclass(slots=True, eq=False)
class RequestContext:
    """A command that calls the core directly gives only a profile."""

    profile: Profile = ANONYMOUS
    token: AcceptedToken | None = None
    connection: Connection | None = None
    request_id: str = field(default_factory=lambda: os.urandom(8).hex())
    started: float = field(default_factory=lambda: asyncio.get_running_loop().time())
    stats: CallStats = field(default_factory=CallStats)
    gives_up_at: float | None = None  # On the event loop's clock. Nothing is sent after that.
    is_bulk: bool = False  # Its profile asks for many pages at once, so it leaves some slots to others.

    def for_part(self, number: int) -> "RequestContext":
        """For one of several calls that a request makes. It has its own id and statistics."""
        return replace(self, request_id=f"{self.request_id}-{number}", stats=CallStats(self.stats.tool))

    def watch_connection(self) -> None:
        if self.connection:
            self.connection.watch()

    def cancel_reason(self) -> Outcome | None:
        """Why a waiting call should no longer be sent, or None.

        It also brings `profile` up to date, so that a lowered budget applies to calls that are already waiting.
        """
        if self.gives_up_at and asyncio.get_running_loop().time() >= self.gives_up_at:
            return Outcome.CALLER_TIMEOUT
        if self.connection and self.connection.is_closed:
            return Outcome.HUNG_UP
        if self.token:
            profile = self.token.current_profile()
            if not profile or profile.name != self.profile.name:
                return Outcome.REVOKED
            self.profile = profile
        return Outcome.PAUSED if self.profile.is_paused else None

    def raise_if_cancelled(self) -> None:
        """Unlike `cancel_reason`, this first looks whether the tokens file has changed."""
        if self.token:
            self.token.credentials.refresh()
        if reason := self.cancel_reason():
            raise ServiceError(reason)
