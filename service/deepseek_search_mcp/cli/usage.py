"""The `usage` command."""

import asyncio
import csv
import io
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping

from ..auth.credentials import Credentials
from ..config.money import to_decimal_text
from ..config.secret import ConfigError
from ..config.settings import Settings
from ..core.outcomes import Billing
from ..limits.ledger import Budget, BudgetStatus, Ledger, Row
from ..limits.store import open_limit_store
from ..storage.errors import RedisUnavailable
from .table import print_table

_COLUMNS = ("day", "profile", "tool", *Billing, "cost", "saved", "currency")
# What a spreadsheet would take for a formula, a number, a truth value or a date.
_NOT_TEXT = re.compile(r"[\W\d]|(?:true|false)$|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*[-.]?\d", re.I)


def run(environ: Mapping[str, str], days: int, form: str) -> None:
    settings = Settings.load(environ)
    if not settings.redis_url:
        raise ConfigError(
            "REDIS_URL: not set. Without Redis, usage lives only inside the running server and cannot be read; "
            "give the server and this command the same REDIS_URL."
        )
    try:
        rows, today = asyncio.run(_read(settings, days))
    except RedisUnavailable:
        sys.exit("REDIS_URL: Redis did not answer; `doctor` says why.")
    if form == "json":
        _print_json(rows, today, settings)
    elif form == "csv":
        _print_csv(rows)
    else:
        _print_table(rows, today, settings, days)


async def _read(settings: Settings, days: int) -> tuple[list[Row], BudgetStatus]:
    async with open_limit_store(settings) as store:
        ledger = Ledger(store, settings)
        return await ledger.read(days), await ledger.budget_status(Credentials(settings).profiles)


def _record(row: Row) -> dict[str, object]:
    money = (to_decimal_text(row.money[kind]) for kind in ("cost", "saved"))
    values = (str(row.day), row.profile, row.tool, *(row.calls[kind] for kind in Billing), *money, row.currency)
    return dict(zip(_COLUMNS, values, strict=True))


def _print_json(rows: list[Row], today: BudgetStatus, settings: Settings) -> None:
    budgets = [
        {
            "profile": name,
            "budget": to_decimal_text(budget.limit),
            "left": to_decimal_text(budget.left),
            "currency": settings.currency,
        }
        for name, budget in ((None, today.service), *today.profiles.items())
        if budget
    ]
    records = [_record(row) | {"outcomes": row.outcomes} for row in rows]
    print(json.dumps({"timezone": settings.timezone.key, "rows": records, "budgets": budgets}, indent=2))


def _print_csv(rows: list[Row]) -> None:
    writer = csv.DictWriter(output := io.StringIO(), _COLUMNS)
    writer.writeheader()
    for row in rows:
        writer.writerow(_record(row) | {"profile": "'" * bool(_NOT_TEXT.match(row.profile)) + row.profile})
    text = output.getvalue()
    sys.stdout.buffer.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))  # Excel needs the BOM


def _print_table(rows: list[Row], today: BudgetStatus, settings: Settings, days: int) -> None:
    everyone = "(all)"
    sums: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for name in (*today.profiles, everyone):
        sums[name, settings.currency] = Counter()
    for row in rows:
        for name in (row.profile, everyone):
            sums[name, row.currency].update({**row.calls, **row.money})
    budgets: dict[str, Budget | None] = {**today.profiles, everyone: today.service}

    def line(name: str, currency: str) -> list[str]:
        total, budget = sums[name, currency], budgets.get(name) if currency == settings.currency else None
        money = (f"{currency} {to_decimal_text(total[kind])}" for kind in ("cost", "saved"))
        left = f"{to_decimal_text(budget.left)} of {to_decimal_text(budget.limit)}" if budget else "-"
        return [name, *(str(total[kind]) for kind in Billing), *money, left]

    print(f"{'Today' if days == 1 else f'The last {days} days'} ({settings.timezone.key})\n")
    order = sorted(sums, key=lambda key: (key[0] == everyone, key))
    titles = (*(kind.title() for kind in Billing), "Cost", "Saved", "Budget left today")
    print_table(["Profile"], titles, (line(*key) for key in order))
    print("\nThe budget for (all) comes from this command's settings, which should be the same as the server's.")
    if any(row.calls[Billing.UNKNOWN] for row in rows):
        print("Unknown calls are still running, or DeepSeek may or may not have billed them. The cost includes them.")
