"""The `status` command: what the service is doing now."""

import asyncio
import json
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from ..auth.credentials import Credentials
from ..auth.profiles import TOOLS
from ..config.money import to_decimal_text
from ..config.settings import Settings
from ..limits.activity import read_activity
from ..limits.ledger import Ledger
from ..limits.store import LimitStore
from ..storage.errors import RedisUnavailable
from .stored import shared_store
from .table import table

WATCH_SECONDS = 2
_MOST_BUDGETS = 5
_CLEAR_SCREEN = "\x1b[H\x1b[2J"


def run(environ: Mapping[str, str], watch: bool, as_json: bool) -> None:
    with suppress(KeyboardInterrupt):
        asyncio.run(_show(Settings.load(environ), watch, as_json))


async def _show(settings: Settings, watch: bool, as_json: bool) -> None:
    async with shared_store(settings) as store:
        ledger, credentials = Ledger(store, settings), Credentials(settings)
        while True:
            credentials.refresh()
            try:
                status = await _read(store, ledger, credentials, settings)
            except RedisUnavailable:
                if not watch:
                    raise
                print("Redis did not answer. Trying again.", file=sys.stderr)
            else:
                text = json.dumps(status, indent=None if watch else 2) if as_json else _as_text(status)
                if watch and sys.stdout.isatty() and not as_json:  # The top has the busiest profiles.
                    text = _CLEAR_SCREEN + "\n".join(text.split("\n")[: shutil.get_terminal_size().lines - 1])
                print(text, flush=True)
            if not watch:
                return
            await asyncio.sleep(WATCH_SECONDS)


async def _read(store: LimitStore, ledger: Ledger, credentials: Credentials, settings: Settings) -> dict[str, Any]:
    load, activity = await store.load(), await read_activity(store)
    budgets = (await ledger.budget_status(credentials.profiles, credentials.groups)).budgets
    nearest = sorted(budgets, key=lambda each: (each.left / (each.limit or 1), each.left))[:_MOST_BUDGETS]
    paused = {profile.name for profile in credentials.profiles if profile.is_paused}
    return {
        "time": datetime.now(settings.timezone).isoformat(timespec="seconds"),
        "slots": settings.max_concurrency,
        "slots_in_use": load.slots_in_use,
        "waiting": load.waiting,
        "breakers": {tool: "open" if (await store.breaker(tool)).is_open else "closed" for tool in TOOLS},
        "currency": settings.currency,
        "budgets": [
            {"scope": each.scope, "name": each.owner or None, "period": each.period}
            | {"budget": to_decimal_text(each.limit), "left": to_decimal_text(each.left)}
            for each in nearest
        ],
        "profiles": [
            {"profile": name, "served": each.served, "refused": each.refused, "pending": each.pending}
            | {"paused": name in paused}
            for name, each in sorted(activity.items(), key=lambda item: (-item[1].calls, item[0]))
        ],
    }


def _as_text(status: dict[str, Any]) -> str:
    breakers = ", ".join(f"{tool} {state}" for tool, state in status["breakers"].items())
    parts = [
        f"{status['time']}\nSlots: {status['slots_in_use']} of {status['slots']} in use. "
        f"Queue: {status['waiting']} waiting. Breakers: {breakers}."
    ]
    if budgets := [
        [f"{each['scope']} {each['name'] or ''}".strip(), each["period"], each["left"], each["budget"]]
        for each in status["budgets"]
    ]:
        parts.append(table(["Budgets nearest their end", "Period"], [f"Left ({status['currency']})", "Of"], budgets))
    profiles = [
        [each["profile"] + " (paused)" * each["paused"], *(str(each[key]) for key in ("served", "refused", "pending"))]
        for each in status["profiles"]
    ]
    header = ["Last 10 minutes"], ["Served", "Refused", "Pending"]
    return "\n\n".join([*parts, table(*header, profiles) if profiles else "No tool calls in the last 10 minutes."])
