"""Reads what an operator writes for a profile's fields, in a flag or in a cell."""

import os
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from ..auth.profiles import TOOLS
from ..auth.tokens_file import TokensFile
from ..auth.tokens_format import EXPIRY_RULE, parse_expiry, parse_number
from ..config.settings import Settings
from ..config.sites import split_list

NUMBERS = ("daily_budget", "monthly_budget", "requests_per_minute", "max_concurrency", "max_output_chars")
_LISTS = ("tools", "allowed_sites", "blocked_sites")
FIELDS = ("group", *NUMBERS, "expires", *_LISTS, "note")
RELATIVE_EXPIRY = re.compile("([0-9]{1,5})[dD]")


def lenient_settings() -> Settings:
    """Errors in other settings do not matter here, so that a token can always be revoked."""
    return Settings.check(os.environ)[0]


def tokens_file() -> TokensFile:
    settings = lenient_settings()
    return TokensFile(settings.tokens, settings.timezone)


def parse_fields(texts: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that were given, as values for the tokens file, which checks them. A bad expiry raises ValueError."""
    given = {key: text.strip() for key, text in texts.items() if key in FIELDS and text is not None}
    return {key: None if text.lower() == "none" else _value(key, text) for key, text in given.items()}


def has_past_expiry(fields: Mapping[str, Any]) -> bool:
    return bool(fields.get("expires") and fields["expires"] <= datetime.now(UTC))


def other_spelling(name: str, names: Iterable[str]) -> str | None:
    """An existing name that differs from a new one only in letter case."""
    alike = [other for other in names if other.casefold() == name.casefold()]
    return alike[0] if alike and name not in alike else None


def _value(key: str, text: str) -> object:
    if key == "expires":
        return _expiry(text)
    if key in _LISTS:
        return list(TOOLS) if (key, text.lower()) == ("tools", "both") else split_list(text.lower())
    try:
        return parse_number(text) if key in NUMBERS else text
    except ValueError:
        return text


def _expiry(text: str) -> datetime:
    settings = _zone_settings(os.environ.get("MCP_TIMEZONE", ""))
    if days := RELATIVE_EXPIRY.fullmatch(text):
        text = str(settings.today() + timedelta(days=int(days[1])))
    try:
        return parse_expiry(text, settings.timezone)
    except ValueError:
        raise ValueError(f"expires: use a number of days such as 90d, {EXPIRY_RULE}") from None


@cache
def _zone_settings(zone: str) -> Settings:
    """A bad zone is an error here, because it would move the expiry."""
    return Settings.load({"MCP_TIMEZONE": zone})
