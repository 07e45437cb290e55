"""The key and the balance, through DeepSeek's free endpoint."""

import re

from ...config.settings import Settings
from ...core.outcomes import Outcome, ServiceError
from ...deepseek.client import DeepSeek
from .finding import Finding, fault, ok

_HINTS = {
    Outcome.KEY_REFUSED: "DeepSeek refused the key; put a valid one in DEEPSEEK_API_KEY or its file.",
    Outcome.UPSTREAM_UNREACHABLE: "DeepSeek could not be reached; check the network and HTTPS_PROXY.",
}


async def check_account(settings: Settings, api_key: str) -> list[Finding]:
    upstream = DeepSeek(settings)
    try:
        document = await upstream.ask("balance", None, api_key)
        balances = {str(info["currency"]): str(info["total_balance"]) for info in document["balance_infos"]}
    except ServiceError as stop:
        return [fault(_HINTS.get(stop.outcome, f"DeepSeek gave no balance ({stop.outcome.word}); try again later."))]
    except (KeyError, TypeError):
        return [fault("DeepSeek's balance has an unknown form; look for a newer release of this service.")]
    finally:
        await upstream.close()
    shown = ", ".join(filter(re.compile(r"[A-Z]{3} -?[0-9.]{1,20}").fullmatch, map(" ".join, balances.items())))
    findings = [
        ok(f"DeepSeek accepts the key. Balance: {shown}.")
        if document.get("is_available")
        else fault(f"The DeepSeek account has no balance ({shown}); top it up.")
    ]
    if balances and settings.currency not in balances:
        findings.append(
            fault(f"The account is not in {settings.currency}; set DEEPSEEK_CURRENCY and the price to match.")
        )
    return findings
