"""The `usage` command."""

import asyncio
import json
from collections.abc import Mapping
from datetime import date, timedelta

from ..auth.credentials import Credentials
from ..config.money import to_decimal_text
from ..config.settings import Settings
from ..core.budgets import Budget, Period, Scope
from ..core.outcomes import Billing
from ..limits.ledger import Ledger, Row
from ..limits.store import Book
from .spreadsheet import print_csv
from .statement import EVERYONE, Statement, totals_by_owner
from .stored import shared_store
from .table import table

_COLUMNS = ("day", "profile", "tool", *Billing, "cost", "saved", "currency")
_SUMMARY_COLUMNS = ("calls", "cost", "saved", "share", "budget", "currency")


def run(environ: Mapping[str, str], days: int, month: date | None, by: str | None, form: str) -> None:
    settings, scope = Settings.load(environ), Scope(by or Scope.PROFILE)
    if by and not month:
        month = settings.today().replace(day=1)
    rows, budgets, statement = asyncio.run(_read(settings, days, month))
    if form == "json":
        document = {"timezone": settings.timezone.key} | ({} if by else _details(rows, budgets, settings))
        print(
            json.dumps(
                document | (statement.as_json(scope) if statement else {}), indent=None if len(rows) > 2000 else 2
            )
        )
    elif form == "csv" and statement and by:
        print_csv((by, *_SUMMARY_COLUMNS), statement.summaries(scope))
    elif form == "csv":
        print_csv(_COLUMNS, map(_record, rows))
    elif statement:
        statement.print(scope, with_days=not by)
    else:
        _print_table(rows, budgets, settings, days)


async def _read(settings: Settings, days: int, month: date | None) -> tuple[list[Row], list[Budget], Statement | None]:
    async with shared_store(settings) as store:
        ledger, credentials = Ledger(store, settings), Credentials(settings)
        last = Period.MONTH.next_start(month) - timedelta(days=1) if month else None
        if is_past := month and last and last < settings.today():
            budgets = await ledger.recorded_budgets(month)
        else:
            budgets = (await ledger.budget_status(credentials.profiles, credentials.groups)).budgets
        if not month or not last:
            return await ledger.read(days), budgets, None
        rows, group_rows = [await ledger.read(last.day, last, book) for book in (Book.PROFILES, Book.GROUPS)]
        statement = Statement(month, rows, group_rows, budgets, not await ledger.was_used_last_month(), settings)
        for budget in budgets if is_past else ():
            budget.spent = statement.cost_of(budget)
        return rows, budgets, statement


def _record(row: Row) -> dict[str, object]:
    money = map(to_decimal_text, (row.cost, row.saved))
    values = (str(row.day), row.owner, row.tool, *row.by_billing.values(), *money, row.currency)
    return dict(zip(_COLUMNS, values, strict=True))


def _details(rows: list[Row], budgets: list[Budget], settings: Settings) -> dict[str, object]:
    def listed(period: Period, of_groups: bool) -> list[dict[str, object]]:
        return [
            {
                "group" if of_groups else "profile": budget.owner or None,
                "budget": to_decimal_text(budget.limit),
                "left": to_decimal_text(budget.left),
                "currency": settings.currency,
            }
            for budget in budgets
            if budget.period is period and (budget.scope is Scope.GROUP) == of_groups
        ]

    return {
        "rows": [_record(row) | {"outcomes": row.outcomes} for row in rows],
        "budgets": listed(Period.DAY, of_groups=False),
        "monthly_budgets": listed(Period.MONTH, of_groups=False),
        "group_budgets": listed(Period.DAY, of_groups=True),
        "monthly_group_budgets": listed(Period.MONTH, of_groups=True),
    }


def _print_table(rows: list[Row], budgets: list[Budget], settings: Settings, days: int) -> None:
    of_groups = [budget for budget in budgets if budget.scope is Scope.GROUP]
    budgets = [budget for budget in budgets if budget.scope is not Scope.GROUP]
    sums = totals_by_owner(rows, [budget.owner for budget in budgets], settings.currency)
    left = {
        (budget.owner or EVERYONE, settings.currency, budget.period): (
            f"{to_decimal_text(budget.left)} of {to_decimal_text(budget.limit)}"
        )
        for budget in budgets
    }
    columns = {Period.DAY: "Budget left today"}
    if any(budget.period is Period.MONTH for budget in budgets):
        columns[Period.MONTH] = "Budget left this month"

    def line(name: str, currency: str) -> list[str]:
        total = sums[name, currency]
        money = (f"{currency} {to_decimal_text(amount)}" for amount in (total.cost, total.saved))
        return [
            name,
            *map(str, total.by_billing.values()),
            *money,
            *(left.get((name, currency, each), "-") for each in columns),
        ]

    print(f"{'Today' if days == 1 else f'The last {days} days'} ({settings.timezone.key})\n")
    titles = (*(kind.title() for kind in Billing), "Cost", "Saved", *columns.values())
    print(table(["Profile"], titles, (line(*key) for key in sums)))
    if lines := [[each.owner, each.period, *map(to_decimal_text, (each.left, each.limit))] for each in of_groups]:
        print(f"\n{table(['Group', 'Budget'], ['Left', 'Of'], lines)}")
    print("\nThe budget for (all) comes from this command's settings, which should be the same as the server's.")
    if any(row.unknown for row in rows):
        print("Unknown calls are still running, or DeepSeek may or may not have billed them. The cost includes them.")
