"""One request, as the gate hands it to a tool and as the log and the metrics see it afterwards."""

import asyncio
import os
from dataclasses import dataclass, field

from starlette.types import Receive

from ..auth.credentials import Credentials
from ..auth.profiles import Profile
from .outcomes import Billing, Outcome

NOBODY = Profile("")


@dataclass(slots=True, eq=False)
class RequestContext:
    credentials: Credentials
    receive: Receive
    request_id: str = field(default_factory=lambda: os.urandom(8).hex())
    started: float = field(default_factory=lambda: asyncio.get_running_loop().time())
    profile: Profile = NOBODY
    token_digest: str | None = None
    tool: str = ""
    outcome: Outcome | None = None
    billing: Billing = Billing.FREE
    queue_seconds: float | None = None
    upstream_seconds: float | None = None
    _hang_up: "asyncio.Future[object] | None" = None

    def watch(self) -> None:
        """Once the body has been read, all that can arrive is the client's leaving."""
        self._hang_up = self._hang_up or asyncio.ensure_future(self.receive())

    def gone(self) -> Outcome | None:
        """Also brings `profile` up to date, so that a lowered budget binds the calls that already wait."""
        if self._hang_up and self._hang_up.done():
            return Outcome.HUNG_UP
        if self.token_digest:
            registry = self.credentials.registry
            profile = registry.identify(self.token_digest) if registry else None
            if not profile or profile.name != self.profile.name:
                return Outcome.REVOKED
            self.profile = profile
        return None

    def close(self) -> None:
        if self._hang_up:
            self._hang_up.cancel()
            self._hang_up = None  # its context leads back here, and cycles make a long queue costly to collect
