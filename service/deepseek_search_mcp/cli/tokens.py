"""The `token` commands. A new token is the only thing on stdout."""

import os
import re
import sys
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..auth.tokens_file import NewToken, TokensFile
from ..auth.tokens_format import EXPIRY_RULE, parse_expiry, parse_number
from ..config.secret import ConfigError
from ..config.settings import Settings
from ..config.sites import split_list
from .help import example
from .token_list import print_profiles

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Edit MCP_TOKENS_FILE. Changes take effect at once.",
    epilog=example("token add alice"),
)

Name = Annotated[str, Argument(metavar="NAME", help="The profile.")]
Daily = Annotated[str | None, Option(metavar="AMOUNT", help="Money a day.")]
Monthly = Annotated[str | None, Option(metavar="AMOUNT", help="Money a calendar month.")]
Rate = Annotated[str | None, Option(metavar="N", help="Replaces the service's rate limit.")]
Slots = Annotated[str | None, Option(metavar="N", help="Calls in flight at once.")]
Expires = Annotated[str | None, Option(metavar="WHEN", help="The token's last day: 2027-03-31, or 90d.")]
Tools = Annotated[str | None, Option(metavar="LIST", help="search, fetch or both.")]
Allowed = Annotated[str | None, Option(metavar="LIST", help="Only these sites and their subdomains.")]
Blocked = Annotated[str | None, Option(metavar="LIST", help="Never these sites or their subdomains.")]
Output = Annotated[str | None, Option(metavar="N", help="The longest result.")]
Note = Annotated[str | None, Option(metavar="TEXT", help="Any text, for the operator.")]


def _settings() -> Settings:
    """Errors in other settings do not matter here, so that a token can always be revoked."""
    return Settings.check(os.environ)[0]


def _file() -> TokensFile:
    settings = _settings()
    return TokensFile(settings.tokens, settings.timezone)


def _fields(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, as values for the tokens file, which checks them."""
    given = {key: text for key, text in options.items() if key not in ("name", "grace") and text is not None}
    return {key: None if text.strip().lower() == "none" else _value(key, text.strip()) for key, text in given.items()}


def _value(key: str, text: str) -> object:
    if key == "expires":
        return _expiry(text)
    if key in ("tools", "allowed_sites", "blocked_sites"):
        return split_list(text.lower())
    if key == "note":
        return text
    try:
        return parse_number(text)
    except ValueError:
        return text


def _expiry(text: str) -> datetime:
    settings = Settings.load({"MCP_TIMEZONE": os.environ.get("MCP_TIMEZONE", "")})
    if days := re.fullmatch("([0-9]{1,5})d", text):
        text = str(settings.today() + timedelta(days=int(days[1])))
    try:
        expires = parse_expiry(text, settings.timezone)
    except ValueError:
        raise ConfigError(f"--expires: use a number of days such as 90d, {EXPIRY_RULE}.") from None
    if expires <= datetime.now(UTC):
        print("That expiry is in the past, so the token will not work.", file=sys.stderr)
    return expires


def _hand_over(new: NewToken) -> None:
    print("The token is shown only now. The file keeps its hash.", file=sys.stderr)
    if new.expires:
        print(f"It expires at {new.expires.isoformat(' ', 'minutes')}.", file=sys.stderr)
    elif new.replaces_expired:
        print("The old token had expired. The new one has no expiry; `token set --expires` adds one.", file=sys.stderr)
    print(new.token)


@app.command(epilog=example("token add alice --monthly-budget 50 --expires 90d"))
def add(
    context: typer.Context,
    name: Name,
    daily_budget: Daily = None,
    monthly_budget: Monthly = None,
    requests_per_minute: Rate = None,
    max_concurrency: Slots = None,
    expires: Expires = None,
    tools: Tools = None,
    allowed_sites: Allowed = None,
    blocked_sites: Blocked = None,
    max_output_chars: Output = None,
    note: Note = None,
) -> None:
    """Make a profile, or restore a revoked one, and print its token."""
    _hand_over(_file().add(name, _fields(context.params)))


@app.command("set", epilog=example("token set alice --monthly-budget 80 --daily-budget none"))
def set_fields(
    context: typer.Context,
    name: Name,
    daily_budget: Daily = None,
    monthly_budget: Monthly = None,
    requests_per_minute: Rate = None,
    max_concurrency: Slots = None,
    expires: Expires = None,
    tools: Tools = None,
    allowed_sites: Allowed = None,
    blocked_sites: Blocked = None,
    max_output_chars: Output = None,
    note: Note = None,
) -> None:
    """Change a profile and keep its token. The value `none` clears a field."""
    if not (fields := _fields(context.params)):
        raise ConfigError("Give at least one option to change. `token set --help` lists them.")
    _file().set(name, fields)
    print("Changed.", file=sys.stderr)


@app.command(epilog=example("token rotate alice --grace 3600"))
def rotate(
    context: typer.Context,
    name: Name,
    grace: Annotated[int, Option(min=0, max=10**9, metavar="SECONDS", help="Keep the old token this long.")] = 0,
    expires: Expires = None,
) -> None:
    """Replace a profile's token, and print the new one. It keeps the old one's expiry."""
    _hand_over(_file().rotate(name, grace, _fields(context.params)))


@app.command(epilog=example("token revoke alice"))
def revoke(name: Name) -> None:
    """End all of a profile's tokens. Its limits and usage stay."""
    _file().revoke(name)
    print("Revoked.", file=sys.stderr)


@app.command("list", epilog=example("token list"))
def list_tokens() -> None:
    """Show the profiles. A fingerprint is the start of a token's SHA-256."""
    print_profiles(_settings())
