"""A month's statement: `usage --month`."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from ..config.money import optional_decimal_text, to_decimal_text
from ..config.settings import Settings
from ..core.budgets import Budget, Period, Scope
from ..limits.ledger import Row, Usage
from .table import table

EVERYONE, NO_GROUP = "(all)", "(no group)"
_BAR_WIDTH = 40
Totals = dict[tuple[str, str], Usage]


def totals_by_owner(rows: list[Row], also: Iterable[str], currency: str) -> Totals:
    """Calls and money by owner and currency, sorted, with EVERYONE last. The owners in `also` always appear."""
    sums: Totals = defaultdict(Usage, {(name, currency): Usage() for name in also if name})
    for row in rows:
        sums[row.owner, row.currency].add(row)
    everyone: Totals = defaultdict(Usage, {(EVERYONE, currency): Usage()})
    for (_, its_currency), total in sums.items():
        everyone[EVERYONE, its_currency].add(total)
    return dict(sorted(sums.items()) + sorted(everyone.items()))


class Statement:
    """`budgets` are those of its month. The total counts only today's currency."""

    def __init__(
        self,
        month: date,
        rows: list[Row],
        group_rows: list[Row],
        budgets: list[Budget],
        is_new: bool,
        settings: Settings,
    ) -> None:
        """`is_new` means that the service was not in use in the month before."""
        self._month = month
        self._settings = settings
        self._limits = {(each.scope, each.owner): each.limit for each in budgets if each.period is Period.MONTH}
        self._limit = self._limits.get((Scope.SERVICE, ""))
        self._totals = {
            scope: totals_by_owner(its_rows, (name for its, name in self._limits if its is scope), settings.currency)
            for scope, its_rows in ((Scope.PROFILE, rows), (Scope.GROUP, group_rows))
        }
        self._add_those_without_a_group()
        self._cost = self._totals[Scope.PROFILE][EVERYONE, settings.currency].cost
        self._first_day = min((row.day for row in rows), default=month) if is_new else month
        days = (month + timedelta(days=number) for number in range((Period.MONTH.next_start(month) - month).days))
        self._daily = {day: 0 for day in days if day <= settings.today()}
        for row in rows:
            if row.currency == settings.currency:
                self._daily[row.day] = self._daily.get(row.day, 0) + row.cost

    def cost_of(self, budget: Budget) -> int:
        totals = self._totals[Scope.GROUP if budget.scope is Scope.GROUP else Scope.PROFILE]
        return totals[budget.owner or EVERYONE, self._settings.currency].cost

    def summaries(self, by: Scope) -> list[dict[str, object]]:
        """One for each owner and currency. Calls that were charged to no group have None as their group."""
        summaries = (self._summary(by, *key) for key in self._totals[by] if key[0] != EVERYONE)
        return [each | {str(by): None} if each[by] == NO_GROUP else each for each in summaries]

    def as_json(self, by: Scope) -> dict[str, object]:
        return {
            "month": self._month.isoformat()[:7],
            "currency": self._settings.currency,
            "cost": to_decimal_text(self._cost),
            "budget": optional_decimal_text(self._limit),
            "forecast": optional_decimal_text(self._forecast()),
            f"{by}s": self.summaries(by),
            "days": [{"day": str(day), "cost": to_decimal_text(cost)} for day, cost in self._daily.items()],
        }

    def print(self, by: Scope, with_days: bool) -> None:
        money, limit = self._settings.money, self._limit
        print(f"Statement for {self._month.isoformat()[:7]} ({self._settings.timezone.key})\n")
        lines = (self._line(by, *key) for key in self._totals[by])
        print(table([by.title()], ["Calls", "Cost", "Saved", "Share", "Monthly budget"], lines))
        share = f" ({self._cost / limit:.0%})" if limit else ""
        against = ", with no monthly budget on record" if limit is None else f" of a budget of {money(limit)}{share}"
        print(f"\nTotal: {money(self._cost)}{against}.")
        if (forecast := self._forecast()) is not None:
            over = ", which is over the budget" if limit is not None and forecast > limit else ""
            print(f"At this rate, the month will cost about {money(forecast)}{over}.")
        if with_days:
            print()
            highest = max(self._daily.values(), default=0) or 1
            for day, cost in self._daily.items():
                print(f"{day} {to_decimal_text(cost):>10} {'█' * -(-_BAR_WIDTH * cost // highest)}".rstrip())

    def _add_those_without_a_group(self) -> None:
        groups = self._totals[Scope.GROUP]
        for (name, currency), total in self._totals[Scope.PROFILE].items():
            if name == EVERYONE:
                rest = Usage()
                rest.add(total)
                rest.add(groups.pop((EVERYONE, currency), Usage()), sign=-1)
                groups |= ({(NO_GROUP, currency): rest} if rest != Usage() else {}) | {(EVERYONE, currency): total}

    def _summary(self, by: Scope, name: str, currency: str) -> dict[str, object]:
        total, everyone = self._totals[by][name, currency], self._totals[by][EVERYONE, currency].cost
        limit = self._limit if name == EVERYONE else self._limits.get((by, name))
        return {
            by: name,
            "calls": sum(total.by_billing.values()),
            "cost": to_decimal_text(total.cost),
            "saved": to_decimal_text(total.saved),
            "share": round(total.cost / everyone, 4) if everyone else 0,
            "budget": optional_decimal_text(limit if currency == self._settings.currency else None),
            "currency": currency,
        }

    def _line(self, by: Scope, name: str, currency: str) -> list[str]:
        summary = self._summary(by, name, currency)
        money = (f"{currency} {summary[kind]}" for kind in ("cost", "saved"))
        return [name, str(summary["calls"]), *money, f"{summary['share']:.0%}", str(summary["budget"] or "-")]

    def _forecast(self) -> int | None:
        """The cost so far, extended evenly from the first day of use to the month's end. Only this month has one."""
        zone, length = self._settings.timezone, (Period.MONTH.next_start(self._month) - self._first_day).days
        days = (datetime.now(zone) - datetime.combine(self._first_day, time(), zone)) / timedelta(days=1)
        return round(int(self._cost * length / max(days, 1)), -4) if 0 <= days < length else None
