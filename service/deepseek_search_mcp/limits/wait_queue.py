"""This worker's calls that wait for a slot. Their order is kept in Redis (lua/queue.lua)."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..core.outcomes import Outcome
from .slot_request import SlotRequest


class WaitQueue:
    def __init__(self) -> None:
        self._requests: dict[str, SlotRequest] = {}

    def __len__(self) -> int:
        return len(self._requests)

    @contextmanager
    def holding(self, request: SlotRequest) -> Iterator[None]:
        call = str(request.call)
        self._requests[call] = request
        try:
            yield
        finally:
            del self._requests[call]

    def wake(self, call: str) -> None:
        """A woken call asks Redis for its slot again."""
        if request := self._requests.get(call):
            request.woken.set()

    def wake_all(self) -> None:
        for request in self._requests.values():
            request.woken.set()

    def refuse_all(self, outcome: Outcome) -> None:
        for request in self._requests.values():
            request.refuse(outcome)

    def refuse_cancelled(self) -> None:
        """Refuses the calls whose callers have disconnected or been revoked."""
        for request in self._requests.values():
            if reason := request.context.cancel_reason():
                request.refuse(reason)
