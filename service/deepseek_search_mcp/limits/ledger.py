"""Budget days, and the usage that the scripts record for them."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from ..auth.profiles import TOOLS, Group, Profile
from ..config.settings import Settings
from ..core.budgets import Budget, Period, Scope, budgets_of
from ..core.errors import ServiceError
from ..core.outcomes import Billing, Outcome
from ..storage.errors import RedisUnavailable
from .books import Books
from .store import Book, LimitStore

KEPT_DAYS = 400  # As in lua/ledger.lua.
Field = tuple[Book, str]
# By owner, tool and currency: each field's name, the attribute of Usage that it adds to, and its outcome if it has one.
_Accounts = dict[tuple[str, str, str], list[tuple[str, str, str]]]
_BILLINGS = tuple(Billing)  # Going through an Enum is slow, and a large team's month has 31,000 rows.


@dataclass(kw_only=True, slots=True)
class Usage:
    """Calls by their billing, and money in millionths."""

    billed: int = 0
    unknown: int = 0
    free: int = 0
    cached: int = 0
    cost: int = 0
    saved: int = 0

    @property
    def by_billing(self) -> dict[Billing, int]:
        return dict(zip(_BILLINGS, (self.billed, self.unknown, self.free, self.cached), strict=True))

    def add(self, other: "Usage", sign: int = 1) -> None:
        self.billed += sign * other.billed
        self.unknown += sign * other.unknown
        self.free += sign * other.free
        self.cached += sign * other.cached
        self.cost += sign * other.cost
        self.saved += sign * other.saved


@dataclass(slots=True)
class Row(Usage):
    day: date
    owner: str  # A profile or a group, by the book.
    tool: str
    currency: str
    outcomes: dict[str, int] = field(default_factory=dict)


@dataclass
class BudgetStatus:
    spent_today: Counter[str]  # By profile, in millionths of the current currency.
    budgets: list[Budget]  # All that are set.


class Ledger:
    def __init__(self, store: LimitStore, settings: Settings, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self._settings = settings
        self._clock = clock
        self._books = Books(store)
        self._past: dict[date, dict[Field, int]] = {}  # The costs that were read of this month's earlier days.

    def today(self) -> date:
        return datetime.fromtimestamp(self._clock(), self._settings.timezone).date()

    async def read(self, days: int, last: date | None = None, book: Book = Book.PROFILES) -> list[Row]:
        """That many days, oldest first, up to `last` or today."""
        dates = [(last or self.today()) - timedelta(days=age) for age in reversed(range(days))]
        usage = await asyncio.gather(*(self._books.read(book, day) for day in dates))
        accounts = _accounts(set().union(*usage))
        return [row for day, fields in zip(dates, usage, strict=True) for row in _rows(day, fields, accounts)]

    async def was_used_last_month(self) -> bool:
        last = self.today().replace(day=1) - timedelta(days=1)
        return await self._books.has_unpacked(Book.PROFILES, (last - timedelta(days=age) for age in range(last.day)))

    async def budget_status(self, profiles: Iterable[Profile], groups: Iterable[Group] = ()) -> BudgetStatus:
        """Of the month's earlier days, it reads only what it has not read before."""
        today, cost = self.today(), f" {self._settings.currency} cost"
        budgets = budgets_of(profiles, self._settings, today, groups)
        fields = [[(book, name) for name in names] for book, names in map(self._store.cost_fields, budgets)]
        monthly = [
            each for budget, own in zip(budgets, fields, strict=True) if budget.period is Period.MONTH for each in own
        ]
        earlier = await self._earlier_days(today, monthly) if monthly else []
        books = {book: await self._books.read(book, today) for book in Book}
        for budget, own in zip(budgets, fields, strict=True):
            budget.spent = sum(books[book].get(name, 0) for book, name in own)
            budget.spent += sum(day.get(each, 0) for each in own for day in earlier if budget.period is Period.MONTH)
        by_profile: Counter[str] = Counter()
        for name in filter(lambda name: name.endswith(cost), usage := books[Book.PROFILES]):
            by_profile[name.partition(" ")[0]] += usage[name]
        return BudgetStatus(by_profile, budgets)

    async def own_usage(self, profile: Profile) -> tuple[dict[Period, tuple[int, int]], list[Budget]]:
        """One profile's calls and cost, and its budgets. It reads nobody else's fields, so its cost does not grow."""
        today, accounts = self.today(), [f"{profile.name} {tool} {self._settings.currency}" for tool in TOOLS]
        endings = {f"{billing} {each.word}" for each in Outcome for billing in (each.billing, Billing.FREE)}
        calls = [f"{account} {ending}" for account in accounts for ending in (*endings, "unknown unsettled")]
        sums = [
            {"book": Book.PROFILES, "is_monthly": period is Period.MONTH, "fields": fields}
            for period in Period
            for fields in (calls, [f"{account} cost" for account in accounts])
        ]
        budgets = budgets_of([profile], self._settings, today)
        try:
            spent, _ = await self._store.run("spending", day=str(today), budgets=sums + self._store.describe(budgets))
        except RedisUnavailable:
            raise ServiceError(Outcome.REDIS_DOWN) from None
        for budget, amount in zip(budgets, spent[len(sums) :], strict=True):
            budget.spent = amount
        return {Period.DAY: (spent[0], spent[1]), Period.MONTH: (spent[2], spent[3])}, budgets

    async def record_budgets(self, profiles: Collection[Profile], groups: Collection[Group]) -> None:
        """Only this month's record is written, so a month keeps the budgets that it ended with."""
        owners = [f"{Scope.SERVICE} ", *(f"{Scope.GROUP} {each.name}" for each in groups)]
        record = dict.fromkeys([*owners, *(f"{Scope.PROFILE} {each.name}" for each in profiles)], "")
        for budget in budgets_of(profiles, self._settings, today := self.today(), groups):
            if budget.period is Period.MONTH:
                record[f"{budget.scope} {budget.owner}"] = f"{self._settings.currency} {budget.limit}"
        await self._store.run("month", month=str(today)[:7], budgets=record)

    async def recorded_budgets(self, month: date) -> list[Budget]:
        """Those in the present currency, with nothing spent."""
        record = await self._store.call("HGETALL", f"budgets:{str(month)[:7]}")
        entries = (b" ".join(entry).decode().split(" ") for entry in sorted(record.items()))
        return [
            Budget(Scope(scope), owner, Period.MONTH, month, int(limit))
            for scope, owner, currency, limit in entries
            if currency == self._settings.currency
        ]

    async def pack_closed_months(self) -> None:
        """This month and the last stay as they are, because earlier releases read only that form."""
        today = self.today()
        last_month = (today.replace(day=1) - timedelta(days=1)).replace(day=1)
        days = {age: today - timedelta(days=age) for age in range((today - last_month).days + 1, KEPT_DAYS + 1)}
        for book in [book for book in Book if await self._books.has_unpacked(book, days.values())]:
            for age, day in days.items():
                if await self._books.has_unpacked(book, [day]):
                    await self._books.pack(book, day, (KEPT_DAYS + 1 - age) * 86400)

    async def _earlier_days(self, today: date, fields: list[Field]) -> list[dict[Field, int]]:
        """A day's total shows whether it has changed, as it does when a call is refunded after midnight."""
        total_field = Book.PROFILES, self._settings.currency

        async def costs(day: date) -> dict[Field, int]:
            (total,) = await self._books.amounts(Book.PROFILES, day, [self._settings.currency])
            known = self._past.get(day, {})
            if known.get(total_field) != total:
                known = {total_field: total}
            unknown = [each for each in fields if each not in known] if total else []
            for book in {book for book, _ in unknown}:
                missing = [each for each in unknown if each[0] is book]
                known |= zip(missing, await self._books.amounts(book, day, [name for _, name in missing]), strict=True)
            return known

        days = [today.replace(day=number) for number in range(1, today.day)]
        self._past = dict(zip(days, await asyncio.gather(*map(costs, days)), strict=True))
        return list(self._past.values())


def _accounts(names: Iterable[str]) -> _Accounts:
    """The same names occur day after day, so they are sorted and split only once."""
    accounts: _Accounts = {}
    for name in sorted(names):
        if " " in name:  # The others are the service's totals.
            owner, tool, currency, kind, *outcome = name.split(" ")
            accounts.setdefault((owner, tool, currency), []).append((name, kind, "".join(outcome)))
    return accounts


def _rows(day: date, fields: dict[str, int], accounts: _Accounts) -> Iterator[Row]:
    for account, names in accounts.items() if fields else ():
        row = None
        for name, kind, outcome in names:
            if (value := fields.get(name)) is not None:
                row = row or Row(day, *account)
                setattr(row, kind, getattr(row, kind) + value)
                if outcome:
                    row.outcomes[outcome] = row.outcomes.get(outcome, 0) + value
        if row:
            yield row
