"""The budgets that apply to a call, and how much of each is spent."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from ..auth.profiles import Group, Profile
from ..config.money import optional_millionths
from ..config.settings import Settings


class Scope(StrEnum):
    SERVICE = "service"
    GROUP = "group"
    PROFILE = "profile"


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

    scope: Scope
    owner: str  # The name of the group or profile, or "" for the service.
    period: Period
    day: date  # A day in the period that `spent` is for.
    limit: int
    spent: int = 0
    unsettled: int = 0  # The part of `spent` that calls in flight may get back. Only alerts need it.

    @property
    def whose(self) -> str:
        return f"{self.scope} {self.owner}" if self.owner else "the service"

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


def budgets_of(
    profiles: Iterable[Profile], settings: Settings, day: date, groups: Iterable[Group] = ()
) -> list[Budget]:
    """Those that bind the profiles, and those of any further groups, with nothing spent.

    Months come first, because a refusal names the first that is spent.
    """
    profiles = list(profiles)
    monthly, daily = map(optional_millionths, (settings.monthly_budget, settings.daily_budget))
    owners = [(Scope.SERVICE, "", monthly, daily)]
    groups = dict.fromkeys([*groups, *(each.group for each in profiles if each.group)])
    owners += [(Scope.GROUP, each.name, each.monthly_budget, each.daily_budget) for each in groups]
    monthly, daily = map(optional_millionths, (settings.profile_monthly_budget, settings.profile_daily_budget))
    owners += [
        (Scope.PROFILE, each.name, _or(each.monthly_budget, monthly), _or(each.daily_budget, daily))
        for each in profiles
    ]
    months = [Budget(scope, name, Period.MONTH, day, limit) for scope, name, limit, _ in owners if limit is not None]
    return months + [
        Budget(scope, name, Period.DAY, day, limit) for scope, name, _, limit in owners if limit is not None
    ]


def _or(own: int | None, default: int | None) -> int | None:
    return default if own is None else own
