"""What each alert says."""

from datetime import datetime
from typing import NamedTuple

from ..config.settings import Settings
from ..core.budgets import Budget, Period, Scope


class Alert(NamedTuple):
    """Its text must never hold a query, a URL, a token or the key."""

    kind: str  # One word, for the log.
    title: str
    body: str  # What happened, and what to do about it.


TEST = Alert("test", "test message", "This is a test from `doctor --notify`. Alerts will arrive here.")
KEY_REFUSED = Alert(
    "key_refused",
    "the API key is refused",
    "DeepSeek refuses the service's API key, so every call fails. Put a valid key in the key file.",
)
NO_BALANCE = Alert(
    "no_balance", "no balance", "The DeepSeek account has no balance, so every call fails. Top up the account."
)
REDIS_OUTAGE = Alert(
    "redis_outage",
    "Redis is down",
    "Redis has been unavailable for a minute, so every tool call is refused. Run `doctor` to see why.",
)
REDIS_RECOVERED = Alert("redis_recovered", "Redis is back", "Tool calls are served again. There is nothing to do.")


def budget(used: Budget, is_spent: bool, settings: Settings) -> Alert:
    name = f"the {used.period} budget of {used.whose}"
    if used.owner:
        to_raise = (
            f"run `{'group' if used.scope is Scope.GROUP else 'token'} set {used.owner} --{used.period}-budget AMOUNT`"
        )
    else:
        to_raise = f"change MCP_{'DAILY' if used.period is Period.DAY else 'MONTHLY'}_BUDGET and restart"
    usage = "usage" if used.period is Period.DAY else "usage --by profile"
    advice = f"It renews at {used.renewal(settings.timezone)}. `{usage}` shows who spent it. To raise it, {to_raise}."
    if is_spent:
        return Alert(
            "budget_spent",
            f"{name} is spent (100%)",
            f"All {settings.money(used.limit)} is spent, so calls are refused. {advice}",
        )
    left = f"{settings.money(used.left)} of {settings.money(used.limit)} is left."
    return Alert("budget_low", f"{name} has reached 80%", f"{left} {advice}")


def loop(profile: str, calls: int) -> Alert:
    return Alert(
        "loop",
        f"profile {profile} may be in a loop",
        f"It has made {calls} tool calls in 10 minutes. `status` shows them. To stop it, run `token pause {profile}`.",
    )


def low_balance(balance: object, settings: Settings) -> Alert:
    return Alert(
        "low_balance",
        "low balance",
        f"The DeepSeek account has {settings.currency} {balance} left, which is under MCP_LOW_BALANCE. Top it up.",
    )


def redis_nearly_full(share: float) -> Alert:
    return Alert(
        "redis_nearly_full",
        "Redis is nearly full (80%)",
        f"Redis uses {share:.0%} of its maxmemory. When it is full, every tool call is refused. Raise maxmemory.",
    )


def deepseek_outage(tool: str) -> Alert:
    return Alert(
        "deepseek_outage",
        f"DeepSeek's {tool} is down",
        f"Every {tool} has failed for a minute. Check DeepSeek's status, and this server's network with `doctor`. "
        "The service resumes by itself.",
    )


def deepseek_recovered(tool: str) -> Alert:
    return Alert("deepseek_recovered", f"DeepSeek's {tool} is back", "Calls are served again. There is nothing to do.")


def invalid_file(file: str) -> Alert:
    return Alert(
        "invalid_file",
        f"the {file} file is invalid",
        f"Changes to the {file} file have no effect until it is fixed. Run `doctor` to see what is wrong.",
    )


def token_expires(profile: str, expires: datetime, settings: Settings) -> Alert:
    return Alert(
        "token_expires",
        f"the token of profile {profile} expires soon",
        f"It expires at {expires.astimezone(settings.timezone):%Y-%m-%d %H:%M} ({settings.timezone}). "
        f"To extend it, run `token set {profile} --expires 90d`.",
    )
