"""The table that `token list` prints."""

from collections.abc import Callable

from ..auth.profiles import TOOLS, Profile
from ..auth.tokens_format import parse_registry, read_document
from ..config.money import optional_decimal_text
from ..config.secret import ConfigError
from ..config.settings import Settings
from ..content.clean import one_line
from .table import print_table

_COLUMNS: dict[str, Callable[[Profile], object]] = {
    "Requests/min": lambda profile: profile.requests_per_minute,
    "Slots": lambda profile: profile.max_concurrency,
    "Daily budget": lambda profile: optional_decimal_text(profile.daily_budget),
}
# Each of these is shown only if some profile uses it.
_OPTIONAL_COLUMNS: dict[str, Callable[[Profile], object]] = {
    "Monthly budget": lambda profile: optional_decimal_text(profile.monthly_budget),
    "Max output": lambda profile: profile.max_output_chars,
    "Tools": lambda profile: len(profile.tools) < len(TOOLS) and ",".join(profile.tools),
    "Allowed sites": lambda profile: "\n".join(sorted(profile.allowed_sites)),
    "Blocked sites": lambda profile: "\n".join(sorted(profile.blocked_sites)),
    "Note": lambda profile: one_line(profile.note, 500),
}


def print_profiles(settings: Settings) -> None:
    if not (source := settings.tokens):
        raise ConfigError("MCP_TOKENS_FILE: not set; set it to the path of the tokens file.")
    registry = parse_registry(read_document(source), source, settings.timezone)
    tokens: dict[str, list[str]] = {name: [] for name in registry.profiles}
    for token_digest, grant in registry.grants.items():
        end = f" ({'expired' if grant.expired else 'until'} {grant.expires:%Y-%m-%d %H:%M %Z})" if grant.expires else ""
        tokens[grant.profile.name].append(token_digest[:12] + end)
    profiles = registry.profiles.values()
    columns = _COLUMNS | {title: cell for title, cell in _OPTIONAL_COLUMNS.items() if any(map(cell, profiles))}
    rows = (
        [each.name, "\n".join(tokens[each.name]) or "revoked", *(str(cell(each) or "-") for cell in columns.values())]
        for each in profiles
    )
    print_table(("Profile", "Fingerprint", *columns), (), rows)
