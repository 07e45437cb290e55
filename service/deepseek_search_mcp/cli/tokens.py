"""The `token` commands. New tokens are the only thing on stdout, unless --client asks for a message."""

import sys
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..auth.tokens_file import NewToken
from ..config.secret import ConfigError
from .client_config import entry, handover_message
from .help import example
from .profile_fields import has_past_expiry, lenient_settings, other_spelling, parse_fields, tokens_file
from .token_list import print_profiles

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Edit MCP_TOKENS_FILE. Changes take effect at once.",
    epilog=example("token add alice"),
)

Name = Annotated[str, Argument(metavar="NAME", help="The profile.")]
Group = Annotated[str | None, Option(metavar="NAME", help="Its group. Naming a group creates it.")]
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


def _fields(options: Mapping[str, Any]) -> dict[str, Any]:
    try:
        fields = parse_fields(options)
    except ValueError as error:
        raise ConfigError(f"--{error}.") from None
    if has_past_expiry(fields):
        print("That expiry is in the past, so the token will not work.", file=sys.stderr)
    return fields


def warn_of_other_spellings(profile: str | None, group: str | None) -> None:
    registry = tokens_file().registry()
    for kind, name, names in ("profile", profile, registry.profiles), ("group", group, registry.groups):
        if name and (other := other_spelling(unicodedata.normalize("NFC", name), names)):
            print(f"Warning: the {kind} {other} exists, and differs from {name} only in letter case.", file=sys.stderr)


def _hand_over(new: NewToken, text: str = "") -> None:
    print("The token is shown only now. The file keeps its hash.", file=sys.stderr)
    if new.expires:
        print(f"It expires at {new.expires.isoformat(' ', 'minutes')}.", file=sys.stderr)
    elif new.replaces_expired:
        print("The old token had expired. The new one has no expiry; `token set --expires` adds one.", file=sys.stderr)
    print(text or new.token)


@app.command(epilog=example("token add alice --monthly-budget 50 --expires 90d"))
def add(
    context: typer.Context,
    name: Name,
    group: Group = None,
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
    client: Annotated[str | None, Option(help="Print a message for the person, with this client's entry.")] = None,
    url: Annotated[str | None, Option(help="The service's URL in that message. Default: MCP_PUBLIC_URL.")] = None,
) -> None:
    """Make a profile, or restore a revoked one, and print its token."""
    fields, setup = _fields(context.params), entry(client, url, name) if client else None
    warn_of_other_spellings(name, group)
    new = tokens_file().add(name, fields)
    _hand_over(new, handover_message(name, new, setup) if setup else "")
    if tokens_file().registry().profiles[unicodedata.normalize("NFC", name)].is_paused:
        print(f"The profile is paused. `token resume {name}` ends that.", file=sys.stderr)


@app.command("import", epilog=example("token import people.csv > tokens.csv"))
def import_people(
    file: Annotated[
        str, Argument(metavar="FILE", help="A CSV with `name` and any flags of `token add`, or - for stdin.")
    ],
    dry_run: Annotated[bool, Option("--dry-run", help="Show the changes, and write nothing.")] = False,
) -> None:
    """Add and change many profiles at once, and print the new tokens as CSV."""
    from .token_import import run

    run(file, dry_run)


@app.command("set", epilog=example("token set alice --monthly-budget 80 --daily-budget none"))
def set_fields(
    context: typer.Context,
    name: Name,
    group: Group = None,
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
    warn_of_other_spellings(None, group)
    tokens_file().set(name, fields)
    print("Changed.", file=sys.stderr)


@app.command(epilog=example("token rotate alice --grace 3600"))
def rotate(
    context: typer.Context,
    name: Name,
    grace: Annotated[int, Option(min=0, max=10**9, metavar="SECONDS", help="Keep the old token this long.")] = 0,
    expires: Expires = None,
) -> None:
    """Replace a profile's token, and print the new one. It keeps the old one's expiry."""
    _hand_over(tokens_file().rotate(name, grace, _fields(context.params)))


@app.command(epilog=example("token revoke alice"))
def revoke(name: Name) -> None:
    """End all of a profile's tokens. Its limits and usage stay."""
    tokens_file().revoke(name)
    print("Revoked.", file=sys.stderr)


@app.command(epilog=example("token pause alice"))
def pause(name: Name) -> None:
    """Refuse a profile's tool calls until `token resume`. It keeps its token."""
    tokens_file().set(name, {"paused": True})
    print("Paused.", file=sys.stderr)


@app.command(epilog=example("token resume alice"))
def resume(name: Name) -> None:
    """Serve a paused profile again."""
    tokens_file().set(name, {"paused": None})
    print("Resumed.", file=sys.stderr)


@app.command(epilog=example("token remove alice"))
def remove(name: Name) -> None:
    """Delete a profile with its tokens and limits. Its usage stays."""
    tokens_file().remove(name)
    print("Removed.", file=sys.stderr)


@app.command("list", epilog=example("token list"))
def list_tokens(as_json: Annotated[bool, Option("--json", help="For scripts.")] = False) -> None:
    """Show the profiles. A fingerprint is the start of a token's SHA-256."""
    print_profiles(lenient_settings(), as_json)
