"""The `token` commands. A new token is the only thing on stdout."""

import os
import sys
from typing import Annotated

import typer
from typer import Argument, Option

from ..auth.profiles import parse_registry, read_document
from ..auth.tokens_file import TokensFile
from ..config.money import to_decimal_text
from ..config.secret import ConfigError, Secret
from .help import example
from .table import print_table

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Edit MCP_TOKENS_FILE. Changes take effect at once.",
    epilog=example("token add alice"),
)
Name = Annotated[str, Argument(metavar="NAME", help="The profile.")]


def _file() -> TokensFile:
    return TokensFile(Secret.find("MCP_TOKENS", os.environ))


def _hand_over(token: str) -> None:
    print("The token is shown only now; the file keeps its hash.", file=sys.stderr)
    print(token)


@app.command(epilog=example("token add alice --daily-budget 2.5"))
def add(
    name: Name,
    daily_budget: Annotated[float | None, Option(help="Money a day for this profile.")] = None,
    requests_per_minute: Annotated[int | None, Option(help="In place of the service's.")] = None,
    max_concurrency: Annotated[int | None, Option(help="Slots that it may hold at once.")] = None,
) -> None:
    """Make a profile, or restore a revoked one, and print its token."""
    limits = {
        "daily_budget": daily_budget,
        "requests_per_minute": requests_per_minute,
        "max_concurrency": max_concurrency,
    }
    _hand_over(_file().add(name, **{key: value for key, value in limits.items() if value is not None}))


@app.command(epilog=example("token rotate alice --grace 3600"))
def rotate(
    name: Name,
    grace: Annotated[int, Option(min=0, max=10**9, metavar="SECONDS", help="Keep the old token this long.")] = 0,
) -> None:
    """Replace a profile's token, and print the new one."""
    _hand_over(_file().rotate(name, grace))


@app.command(epilog=example("token revoke alice"))
def revoke(name: Name) -> None:
    """End all of a profile's tokens. Its limits and usage stay."""
    _file().revoke(name)
    print("Revoked.", file=sys.stderr)


@app.command("list", epilog=example("token list"))
def list_tokens() -> None:
    """Show the profiles. A fingerprint is the start of a token's SHA-256."""
    if not (source := Secret.find("MCP_TOKENS", os.environ)):
        raise ConfigError("MCP_TOKENS_FILE: not set; set it to the path of the tokens file.")
    registry = parse_registry(read_document(source), source)
    tokens: dict[str, list[str]] = {name: [] for name in registry.profiles}
    for token_digest, grant in registry.grants.items():
        end = f" ({'expired' if grant.expired else 'until'} {grant.expires:%Y-%m-%d %H:%M %Z})" if grant.expires else ""
        tokens[grant.profile.name].append(token_digest[:12] + end)
    rows = [
        (
            name,
            "\n".join(tokens[name]) or "revoked",
            str(profile.requests_per_minute or "-"),
            str(profile.max_concurrency or "-"),
            "-" if profile.daily_budget is None else to_decimal_text(profile.daily_budget),
        )
        for name, profile in registry.profiles.items()
    ]
    print_table(("Profile", "Fingerprint"), ("Requests/min", "Slots", "Daily budget"), rows)
