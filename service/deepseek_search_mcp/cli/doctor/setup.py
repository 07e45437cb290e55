"""Settings and secret files."""

from collections.abc import Iterator, Mapping

from ...auth.credentials import Credentials
from ...auth.profiles import MIN_TOKEN_CHARS
from ...config.misspelt import misspelling_warnings
from ...config.money import to_decimal_text
from ...config.secret import Secret
from ...config.settings import SECRETS, Settings
from .finding import Finding, note, ok, problem


def check_setup(
    environ: Mapping[str, str], settings: Settings, credentials: Credentials, errors: list[str]
) -> Iterator[Finding]:
    yield from map(problem, errors)
    if not errors and (registry := credentials.registry):
        active = {grant.profile.name for grant in registry.grants.values() if not grant.expired}
        yield ok(f"Settings are valid. Profiles with a valid token: {len(active)} of {len(registry.profiles)}.")
    yield from map(note, misspelling_warnings(environ))
    if settings.low_balance is not None and not settings.notify_urls:
        yield note("MCP_LOW_BALANCE has no effect, because MCP_NOTIFY_URLS is not set.")
    if settings.loop_alert_calls and not settings.notify_urls:
        yield note("MCP_LOOP_ALERT_CALLS has no effect, because MCP_NOTIFY_URLS is not set.")
    if settings.deadline_warning:
        yield note(settings.deadline_warning)
    budgets = (
        settings.daily_budget,
        settings.monthly_budget,
        settings.profile_daily_budget,
        settings.profile_monthly_budget,
    )
    if all(budget is None for budget in budgets):
        worst = to_decimal_text(settings.requests_per_minute * 24 * 60 * settings.price)
        yield note(f"No budget: one profile could spend {settings.currency} {worst} a day. Set MCP_DAILY_BUDGET.")
    if settings.metrics_token and len(settings.metrics_token.get_secret_value()) < MIN_TOKEN_CHARS:
        yield note(f"MCP_METRICS_TOKEN is short enough to guess. Use at least {MIN_TOKEN_CHARS} random characters.")
    for name in SECRETS:
        secret = Secret.find(name, environ)
        try:
            mode = secret.path.stat().st_mode if secret and secret.path else 0
        except OSError:  # reported above
            continue
        if secret and mode & 0o006:
            yield problem(f"{secret.setting}: other users can read or write the file; run `chmod o-rwx` on it.")
