"""The four budgets that can apply to a call."""

from datetime import date
from typing import Generic, NamedTuple, TypeVar

from ..auth.profiles import Profile
from ..config.money import optional_millionths
from ..config.settings import Settings
from ..core.budgets import Budget, Period

T = TypeVar("T")


class Amounts(NamedTuple, Generic[T]):
    """In the order of `spending` in lua/ledger.lua. Months come first, because a refusal names the first spent one."""

    service_month: T
    profile_month: T
    service_day: T
    profile_day: T


def limits_for(profile: Profile, settings: Settings) -> Amounts[int | None]:
    monthly, daily = optional_millionths(settings.monthly_budget), optional_millionths(settings.daily_budget)
    return Amounts(monthly, profile.monthly_budget, daily, profile.daily_budget)


def budgets_for(profile: str, day: date, limits: Amounts[int | None], spent: Amounts[int]) -> list[Budget]:
    """Only those that are set."""
    kinds = Amounts((None, Period.MONTH), (profile, Period.MONTH), (None, Period.DAY), (profile, Period.DAY))
    return [
        Budget(owner, period, day, limit, amount)
        for (owner, period), limit, amount in zip(kinds, limits, spent, strict=True)
        if limit is not None
    ]
