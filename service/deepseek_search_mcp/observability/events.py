"""The one event that each tool call and each refused request produces. The log and the metrics are made from it."""

from dataclasses import dataclass

from ..core.context import CallStats
from ..core.outcomes import Outcome


@dataclass(frozen=True, slots=True)
class RequestEvent:
    """No field holds anything that the caller wrote."""

    request_id: str
    profile: str
    outcome: Outcome
    status: int
    stats: CallStats
