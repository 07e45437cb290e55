"""Checks the key and the balance, with a request that is free."""

from ...auth.credentials import Credentials
from ...config.settings import Settings
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...deepseek.client import DeepSeekClient
from .finding import Finding, note, ok, problem

_HINTS = {
    Outcome.KEY_REFUSED: "DeepSeek refused the key. Put a valid one in DEEPSEEK_API_KEY or its file.",
    Outcome.UPSTREAM_UNREACHABLE: "DeepSeek could not be reached. Check the network and HTTPS_PROXY.",
    Outcome.UPSTREAM_BLOCKED: "A firewall or proxy answered in place of DeepSeek. Check the network and HTTPS_PROXY.",
    Outcome.UPSTREAM_MALFORMED: "DeepSeek gave no balance: its reply has an unknown form. Try again later. If this "
    "continues, look for a newer release of this service.",
}


async def check_account(settings: Settings, credentials: Credentials) -> list[Finding]:
    try:
        async with DeepSeekClient(settings, credentials) as deepseek:
            balance = await deepseek.balance()
    except ServiceError as error:
        return [
            problem(_HINTS.get(error.outcome, f"DeepSeek gave no balance ({error.outcome.word}). Try again later."))
        ]
    findings = [
        ok(f"DeepSeek accepts the key. Balance: {balance}.")
        if balance.is_available
        else problem(f"The DeepSeek account has no balance ({balance}); top it up.")
    ]
    if (amount := balance.amounts.get(settings.currency)) and amount < (settings.low_balance or 0):
        findings.append(note("The balance is under MCP_LOW_BALANCE. Top it up."))
    if balance.amounts and settings.currency not in balance.amounts:
        findings.append(
            problem(f"The account is not in {settings.currency}. Set DEEPSEEK_CURRENCY and the price to match it.")
        )
    return findings
