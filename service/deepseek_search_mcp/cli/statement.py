"""A month's statement: `usage --month`."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from ..config.money import optional_decimal_text, to_decimal_text
from ..config.settings import Settings
from ..core.budgets import Budget, Period
from ..limits.ledger import Row, Usage
from .table import print_table

EVERYONE = "(all)"
_BAR_WIDTH = 40


def totals_by_profile(rows: list[Row], also: Iterable[str | None], currency: str) -> dict[tuple[str, str], Usage]:
    """Calls and money by profile and currency, sorted, with EVERYONE last. The profiles in `also` always appear."""
    sums: dict[tuple[str, str], Usage] = defaultdict(Usage)
    for name in (*also, None):
        sums[name or EVERYONE, currency] = Usage()
    for row in rows:
        for name in (row.profile, EVERYONE):
            sums[name, row.currency].add(row)
    return dict(sorted(sums.items(), key=lambda item: (item[0][0] == EVERYONE, item[0])))


class Statement:
    """The budgets are today's, because the ledger keeps no old ones. The total counts only today's currency."""

    def __init__(self, month: date, rows: list[Row], budgets: list[Budget], settings: Settings) -> None:
        self._month = month
        self._settings = settings
        self._limits = {each.owner or EVERYONE: each.limit for each in budgets if each.period is Period.MONTH}
        self._totals = totals_by_profile(rows, self._limits, settings.currency)
        self._cost = self._totals[EVERYONE, settings.currency].cost
        self._length = (Period.MONTH.next_start(month) - month).days
        days = (month + timedelta(days=number) for number in range(self._length))
        self._daily = {day: 0 for day in days if day <= settings.today()}
        for row in rows:
            if row.currency == settings.currency:
                self._daily[row.day] = self._daily.get(row.day, 0) + row.cost

    def as_json(self) -> dict[str, object]:
        limit, forecast = self._limits.get(EVERYONE), self._forecast()
        return {
            "month": self._month.isoformat()[:7],
            "currency": self._settings.currency,
            "cost": to_decimal_text(self._cost),
            "budget": optional_decimal_text(limit),
            "forecast": optional_decimal_text(forecast),
            "profiles": [self._summary(*key) for key in self._totals if key[0] != EVERYONE],
            "days": [{"day": str(day), "cost": to_decimal_text(cost)} for day, cost in self._daily.items()],
        }

    def print(self) -> None:
        money, limit = self._settings.money, self._limits.get(EVERYONE)
        print(f"Statement for {self._month.isoformat()[:7]} ({self._settings.timezone.key})\n")
        print_table(["Profile"], ["Calls", "Cost", "Saved", "Share", "Monthly budget"], map(self._line, self._totals))
        share = f" ({self._cost / limit:.0%})" if limit else ""
        against = ", with no monthly budget" if limit is None else f" of a budget of {money(limit)}{share}"
        print(f"\nTotal: {money(self._cost)}{against}.")
        if (forecast := self._forecast()) is not None:
            over = ", which is over the budget" if limit is not None and forecast > limit else ""
            print(f"At this rate, the month will cost about {money(forecast)}{over}.")
        print()
        highest = max(self._daily.values(), default=0) or 1
        for day, cost in self._daily.items():
            print(f"{day} {to_decimal_text(cost):>10} {'█' * -(-_BAR_WIDTH * cost // highest)}".rstrip())

    def _summary(self, name: str, currency: str) -> dict[str, object]:
        total, everyone = self._totals[name, currency], self._totals[EVERYONE, currency].cost
        limit = self._limits.get(name) if currency == self._settings.currency else None
        return {
            "profile": name,
            "calls": sum(total.by_billing.values()),
            "cost": to_decimal_text(total.cost),
            "saved": to_decimal_text(total.saved),
            "share": round(total.cost / everyone, 4) if everyone else 0,
            "budget": optional_decimal_text(limit),
            "currency": currency,
        }

    def _line(self, key: tuple[str, str]) -> list[str]:
        (name, currency), summary = key, self._summary(*key)
        money = (f"{currency} {summary[kind]}" for kind in ("cost", "saved"))
        return [name, str(summary["calls"]), *money, f"{summary['share']:.0%}", str(summary["budget"] or "-")]

    def _forecast(self) -> int | None:
        """The cost so far, extended evenly to the whole month. None for any month but the current one."""
        zone = self._settings.timezone
        days = (datetime.now(zone) - datetime.combine(self._month, time(), zone)) / timedelta(days=1)
        return round(int(self._cost * self._length / max(days, 1)), -4) if 0 <= days < self._length else None
