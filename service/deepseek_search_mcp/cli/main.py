"""The command line: names, flags and help. Each command imports its own module, so that the others start fast."""

import os
import sys
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from .. import __version__
from ..config.secret import ConfigError
from . import groups, tokens
from .client_config import entry
from .client_entries import CLIENTS
from .help import example


class _Owner(StrEnum):
    PROFILE = "profile"
    GROUP = "group"


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """A bad setting or file ends any command with exit status 2 and its message, without a traceback."""
        try:
            return super().invoke(ctx)
        except ConfigError as error:
            print(error, file=sys.stderr)
            raise typer.Exit(2) from None


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    epilog=example("serve --demo"),
)
app.add_typer(tokens.app, name="token")
app.add_typer(groups.app, name="group")

Demo = Annotated[bool, Option("--demo", help="Use a bundled fake DeepSeek: no key, no Redis, no cost.")]


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """DeepSeek's search and fetch for a team's MCP clients. Settings are environment variables."""


@app.command(epilog=example("serve --demo"))
def serve(demo: Demo = False, state: Annotated[Path | None, Option(hidden=True)] = None) -> None:
    """Run the service."""
    from .serve import run

    run(os.environ, demo, state)


@app.command(epilog=example("selftest"))
def selftest() -> None:
    """Check this installation against a fake DeepSeek."""
    from .selftest import run

    raise typer.Exit(0 if run() else 1)


@app.command(epilog=example("client-config hermes --url https://mcp.example.com/deepseek --profile alice"))
def client_config(
    client: Annotated[str, typer.Argument(metavar="CLIENT", help=", ".join(CLIENTS))],
    profile: Annotated[str, Option(help="The profile that the client will use.")],
    url: Annotated[str | None, Option(help="Where the client reaches the service. Default: MCP_PUBLIC_URL.")] = None,
    name: Annotated[str | None, Option(help="The server's name in the client. Default: deepseek_PROFILE.")] = None,
) -> None:
    """Print the configuration for a client, and say where to put it."""
    text, advice = entry(client, url, profile, name)
    print(advice, file=sys.stderr)
    print(text)


@app.command(epilog=example("usage --month 2026-12 --csv"))
def usage(
    days: Annotated[int | None, Option(min=1, max=400, help="How many days, ending today. Default: 1.")] = None,
    month: Annotated[
        datetime | None, Option(formats=["%Y-%m"], metavar="YYYY-MM", help="Print that month's statement.")
    ] = None,
    by: Annotated[_Owner | None, Option(help="One total for each, for --month or else this month.")] = None,
    url: Annotated[
        str | None, Option(help="Ask the service at this URL for the usage of the token in MCP_TOKEN.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="One row for each day, profile and tool.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="The same rows, for a spreadsheet.")] = False,
) -> None:
    """Show calls, cost, savings and budget left."""
    if url is not None:
        from .own_usage import run as run_own

        if days or month or by or as_csv:
            raise ConfigError("--url shows today and this month, and takes only --json.")
        return run_own(os.environ, url, as_json)
    from .usage import run

    if as_json and as_csv:
        raise ConfigError("Give --json or --csv, not both.")
    if days and (month or by):
        raise ConfigError("Give --days, or --month and --by, not both.")
    form = "json" if as_json else "csv" if as_csv else "table"
    return run(os.environ, days or 1, month.date() if month else None, by, form)


@app.command(epilog=example("status --watch"))
def status(
    watch: Annotated[bool, Option("--watch", help="Show it again every two seconds, until Ctrl-C.")] = False,
    as_json: Annotated[bool, Option("--json", help="For scripts.")] = False,
) -> None:
    """Show slots, the queue, breakers, low budgets and who is calling now."""
    from .status import run

    run(os.environ, watch, as_json)


@app.command(epilog=example("doctor --url https://mcp.example.com/deepseek"))
def doctor(
    url: Annotated[
        str | None,
        Option(help="Check the service at this URL as a client would. The token is read from MCP_TOKEN, or asked for."),
    ] = None,
    live: Annotated[bool, Option("--live", help="Also make one paid search and one paid fetch.")] = False,
    notify: Annotated[bool, Option("--notify", help="Also send a test alert to MCP_NOTIFY_URLS.")] = False,
    quiet: Annotated[bool, Option("--quiet", help="Print only problems.")] = False,
) -> None:
    """Check the settings, Redis, the key and the balance. This is free."""
    from .doctor.run import run

    raise typer.Exit(0 if run(os.environ, url, live, notify, quiet) else 1)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    app(prog_name="deepseek-search-mcp")
