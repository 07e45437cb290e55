"""Finds variables that look like misspelt settings. A misspelt budget would otherwise mean no budget at all."""

from collections.abc import Iterable
from difflib import get_close_matches

from .settings import SECRETS, Settings

_READ_BY_DOCTOR = {"MCP_TOKEN", "MCP_TOKEN_FILE"}


def misspelling_warnings(names: Iterable[str]) -> list[str]:
    known = {str(field.validation_alias) for field in Settings.model_fields.values()}
    known |= {f"{name}_FILE" for name in SECRETS}
    unknown = (name for name in set(names) - known - _READ_BY_DOCTOR if name.upper().startswith(("MCP_", "DEEPSEEK_")))
    return [
        f"{name} is not a setting, so it has no effect. Did you mean {close}?"
        for name in sorted(unknown)
        for close in get_close_matches(name.upper(), known, n=1, cutoff=0.8)
    ]
