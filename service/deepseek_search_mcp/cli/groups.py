"""The `group` commands."""

import json
import sys
from collections import Counter
from typing import Annotated

import typer
from typer import Argument, Option

from ..auth.profiles import normal_name
from ..config.money import optional_decimal_text
from ..config.secret import ConfigError
from .help import example
from .profile_fields import lenient_settings, parse_fields, tokens_file
from .table import table
from .token_list import load_registry
from .tokens import Daily, Monthly, warn_of_other_spellings

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Budgets that the profiles of a group share. Changes take effect at once.",
    epilog=example("group set sales --monthly-budget 300"),
)


@app.command("set", epilog=example("group set sales --monthly-budget 300 --daily-budget none"))
def set_budgets(
    context: typer.Context,
    name: Annotated[str, Argument(metavar="NAME", help="The group.")],
    daily_budget: Daily = None,
    monthly_budget: Monthly = None,
) -> None:
    """Set a group's budgets. The value `none` clears one."""
    if not (fields := parse_fields(context.params)):
        raise ConfigError("Give --daily-budget, --monthly-budget or both.")
    warn_of_other_spellings(None, name)
    tokens_file().set_group(name, fields)
    has_members = any(each.group_name == normal_name(name) for each in tokens_file().registry().profiles.values())
    print("Changed." if has_members else "Changed. This group has no members.", file=sys.stderr)


@app.command("list", epilog=example("group list"))
def list_groups(as_json: Annotated[bool, Option("--json", help="For scripts.")] = False) -> None:
    """Show the groups, their sizes and their budgets."""
    registry = load_registry(lenient_settings())
    members = Counter(profile.group_name for profile in registry.profiles.values())
    rows = [
        (name, members[name], *map(optional_decimal_text, (group.daily_budget, group.monthly_budget)))
        for name, group in sorted(registry.groups.items())
    ]
    if as_json:
        keys = "name", "members", "daily_budget", "monthly_budget"
        print(json.dumps([dict(zip(keys, row, strict=True)) for row in rows], indent=2))
    else:
        lines = (["-" if cell is None else str(cell) for cell in row] for row in rows)
        print(table(["Group"], ["Members", "Daily budget", "Monthly budget"], lines))
