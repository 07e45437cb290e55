"""A budget, and how much of it is spent."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum


class Period(StrEnum):
    DAY = "daily"
    MONTH = "monthly"

    def next_start(self, day: date) -> date:
        return (
            day + timedelta(days=1) if self is Period.DAY else (day.replace(day=28) + timedelta(days=4)).replace(day=1)
        )


@dataclass(slots=True)
class Budget:
    """Money is in millionths."""

    profile: str | None  # None for the whole service's.
    period: Period
    day: date  # A day in the period that `spent` is for.
    limit: int
    spent: int
    unsettled: int = 0  # The part of `spent` that calls in flight may get back. Only the ledger fills it in.

    @property
    def left(self) -> int:
        return max(0, self.limit - self.spent)

    @property
    def is_nearly_spent(self) -> bool:
        return 5 * self.spent >= 4 * self.limit  # 80%

    def is_spent(self, price: int) -> bool:
        return self.spent + price > self.limit

    def renewal(self, zone: object) -> str:
        return f"00:00 on {self.period.next_start(self.day)} ({zone})"
