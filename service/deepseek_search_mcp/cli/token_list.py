"""What `token list` prints."""

import json
import sys
from collections.abc import Callable

from ..auth.profiles import TOOLS, Grant, Profile, ProfileRegistry
from ..auth.tokens_format import parse_registry, read_document
from ..config.money import optional_decimal_text
from ..config.secret import ConfigError
from ..config.settings import Settings
from ..content.clean import one_line
from .table import table

_COLUMNS: dict[str, Callable[[Profile], object]] = {
    "Requests/min": lambda profile: profile.requests_per_minute,
    "Slots": lambda profile: profile.max_concurrency,
    "Daily budget": lambda profile: optional_decimal_text(profile.daily_budget),
}
# Each of these is shown only if some profile uses it.
_OPTIONAL_COLUMNS: dict[str, Callable[[Profile], object]] = {
    "Monthly budget": lambda profile: optional_decimal_text(profile.monthly_budget),
    "Group": lambda profile: profile.group_name,
    "State": lambda profile: profile.is_paused and "paused",
    "Max output": lambda profile: profile.max_output_chars,
    "Tools": lambda profile: len(profile.tools) < len(TOOLS) and ",".join(profile.tools),
    "Allowed sites": lambda profile: "\n".join(sorted(profile.allowed_sites)),
    "Blocked sites": lambda profile: "\n".join(sorted(profile.blocked_sites)),
    "Note": lambda profile: one_line(profile.note, 500),
}


def load_registry(settings: Settings) -> ProfileRegistry:
    if not (source := settings.tokens):
        raise ConfigError("MCP_TOKENS_FILE: not set; set it to the path of the tokens file.")
    return parse_registry(read_document(source), source, settings.timezone)


def print_profiles(settings: Settings, as_json: bool) -> None:
    registry = load_registry(settings)
    profiles = registry.profiles.values()
    tokens: dict[str, dict[str, Grant]] = {name: {} for name in registry.profiles}
    for token_digest, grant in registry.grants.items():
        tokens[grant.profile.name][token_digest[:12]] = grant
    if as_json:
        print(json.dumps([_record(each, tokens[each.name]) for each in profiles], indent=2))
        return
    columns = _COLUMNS | {title: cell for title, cell in _OPTIONAL_COLUMNS.items() if any(map(cell, profiles))}
    rows = (
        [each.name, _fingerprints(tokens[each.name]), *(str(cell(each) or "-") for cell in columns.values())]
        for each in profiles
    )
    print(table(("Profile", "Fingerprint", *columns), (), rows))
    for period, amount in ("daily", settings.profile_daily_budget), ("monthly", settings.profile_monthly_budget):
        if amount is not None:
            print(f"A profile without a {period} budget has {settings.currency} {amount}.", file=sys.stderr)


def _fingerprints(tokens: dict[str, Grant]) -> str:
    def end(grant: Grant) -> str:
        return (
            f" ({'expired' if grant.expired else 'until'} {grant.expires:%Y-%m-%d %H:%M %Z})" if grant.expires else ""
        )

    return "\n".join(fingerprint + end(grant) for fingerprint, grant in tokens.items()) or "revoked"


def _record(profile: Profile, tokens: dict[str, Grant]) -> dict[str, object]:
    is_valid = any(not grant.expired for grant in tokens.values())
    return {
        "name": profile.name,
        "state": "revoked"
        if not tokens
        else "expired"
        if not is_valid
        else "paused"
        if profile.is_paused
        else "active",
        "group": profile.group_name or None,
        "tokens": [
            {"fingerprint": fingerprint, "expires": grant.expires and grant.expires.isoformat()}
            for fingerprint, grant in tokens.items()
        ],
        "daily_budget": optional_decimal_text(profile.daily_budget),
        "monthly_budget": optional_decimal_text(profile.monthly_budget),
        "requests_per_minute": profile.requests_per_minute,
        "max_concurrency": profile.max_concurrency,
        "max_output_chars": profile.max_output_chars,
        "tools": sorted(profile.tools, reverse=True),
        "allowed_sites": sorted(profile.allowed_sites),
        "blocked_sites": sorted(profile.blocked_sites),
        "note": profile.note,
    }
