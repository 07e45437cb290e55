"""The `usage` command."""

import asyncio
import csv
import io
import json
import re
import sys
from collections.abc import Mapping
from datetime import date, timedelta

from ..auth.credentials import Credentials
from ..config.money import to_decimal_text
from ..config.secret import ConfigError
from ..config.settings import Settings
from ..core.budgets import Period
from ..core.outcomes import Billing
from ..limits.ledger import BudgetStatus, Ledger, Row
from ..limits.store import open_limit_store
from ..storage.errors import RedisUnavailable
from .statement import EVERYONE, Statement, totals_by_profile
from .table import print_table

_COLUMNS = ("day", "profile", "tool", *Billing, "cost", "saved", "currency")
# What a spreadsheet would take for a formula, a number, a truth value or a date.
_NOT_TEXT = re.compile(r"[\W\d]|(?:true|false)$|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*[-.]?\d", re.I)


def run(environ: Mapping[str, str], days: int, month: date | None, form: str) -> None:
    settings = Settings.load(environ)
    if not settings.redis_url:
        raise ConfigError(
            "REDIS_URL: not set. Without Redis, usage lives only inside the running server and cannot be read; "
            "give the server and this command the same REDIS_URL."
        )
    last = Period.MONTH.next_start(month) - timedelta(days=1) if month else None
    try:
        rows, status = asyncio.run(_read(settings, last.day if last else days, last))
    except RedisUnavailable:
        sys.exit("REDIS_URL: Redis did not answer; `doctor` says why.")
    statement = Statement(month, rows, status.budgets, settings) if month else None
    if form == "json":
        print(json.dumps(_as_json(rows, status, settings) | (statement.as_json() if statement else {}), indent=2))
    elif form == "csv":
        _print_csv(rows)
    elif statement:
        statement.print()
    else:
        _print_table(rows, status, settings, days)


async def _read(settings: Settings, days: int, last: date | None) -> tuple[list[Row], BudgetStatus]:
    async with open_limit_store(settings) as store:
        ledger = Ledger(store, settings)
        return await ledger.read(days, last), await ledger.budget_status(Credentials(settings).profiles)


def _record(row: Row) -> dict[str, object]:
    money = map(to_decimal_text, (row.cost, row.saved))
    values = (str(row.day), row.profile, row.tool, *row.by_billing.values(), *money, row.currency)
    return dict(zip(_COLUMNS, values, strict=True))


def _as_json(rows: list[Row], status: BudgetStatus, settings: Settings) -> dict[str, object]:
    def budgets(period: Period) -> list[dict[str, object]]:
        return [
            {
                "profile": budget.owner or None,
                "budget": to_decimal_text(budget.limit),
                "left": to_decimal_text(budget.left),
                "currency": settings.currency,
            }
            for budget in status.budgets
            if budget.period is period
        ]

    return {
        "timezone": settings.timezone.key,
        "rows": [_record(row) | {"outcomes": row.outcomes} for row in rows],
        "budgets": budgets(Period.DAY),
        "monthly_budgets": budgets(Period.MONTH),
    }


def _print_csv(rows: list[Row]) -> None:
    writer = csv.DictWriter(output := io.StringIO(), _COLUMNS)
    writer.writeheader()
    for row in rows:
        writer.writerow(_record(row) | {"profile": "'" * bool(_NOT_TEXT.match(row.profile)) + row.profile})
    text = output.getvalue()
    sys.stdout.buffer.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))  # Excel needs the BOM


def _print_table(rows: list[Row], status: BudgetStatus, settings: Settings, days: int) -> None:
    sums = totals_by_profile(rows, [budget.owner for budget in status.budgets], settings.currency)
    left = {
        (budget.owner or EVERYONE, settings.currency, budget.period): (
            f"{to_decimal_text(budget.left)} of {to_decimal_text(budget.limit)}"
        )
        for budget in status.budgets
    }
    columns = {Period.DAY: "Budget left today"}
    if any(budget.period is Period.MONTH for budget in status.budgets):
        columns[Period.MONTH] = "Budget left this month"

    def line(name: str, currency: str) -> list[str]:
        total = sums[name, currency]
        money = (f"{currency} {to_decimal_text(amount)}" for amount in (total.cost, total.saved))
        budgets = (left.get((name, currency, period), "-") for period in columns)
        return [name, *map(str, total.by_billing.values()), *money, *budgets]

    print(f"{'Today' if days == 1 else f'The last {days} days'} ({settings.timezone.key})\n")
    titles = (*(kind.title() for kind in Billing), "Cost", "Saved", *columns.values())
    print_table(["Profile"], titles, (line(*key) for key in sums))
    print("\nThe budget for (all) comes from this command's settings, which should be the same as the server's.")
    if any(row.unknown for row in rows):
        print("Unknown calls are still running, or DeepSeek may or may not have billed them. The cost includes them.")
