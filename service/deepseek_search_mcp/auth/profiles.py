"""The tokens document: who may call, and within which limits."""

import hashlib
import json
import re
import time
import unicodedata
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..config.money import Amount, to_millionths
from ..config.secret import Secret, is_header_safe

Tool = Literal["search", "fetch"]
TOOLS: tuple[Tool, ...] = ("search", "fetch")
MIN_TOKEN_CHARS = 32
NAME_RULE = "a name is 1 to 64 letters, digits, '.', '_' or '-'"
_ENTRY_RULE = 'an entry of "tokens" is a token, or an object with "sha256" (64 hex digits) and an optional "expires"'


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    requests_per_minute: int | None = None
    max_concurrency: int | None = None
    daily_budget: int | None = None  # millionths
    max_output_chars: int | None = None

    def output_limit(self, service_limit: int) -> int:
        return min(service_limit, self.max_output_chars or service_limit)


@dataclass(frozen=True, slots=True)
class Grant:
    """One token's profile and expiry."""

    profile: Profile
    expires: datetime | None

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires.timestamp() <= time.time()


@dataclass(frozen=True)
class ProfileRegistry:
    profiles: dict[str, Profile]
    grants: dict[str, Grant]  # by the token's digest

    def identify(self, token_digest: str) -> Profile | None:
        grant = self.grants.get(token_digest)
        return grant.profile if grant and not grant.expired else None


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tokens: list[Any] = Field(description="a list, empty for a revoked profile")
    requests_per_minute: int | None = Field(None, strict=True, ge=1, le=10**9, description="a whole number from 1")
    max_concurrency: int | None = Field(None, strict=True, ge=1, le=10**9, description="a whole number from 1")
    daily_budget: Amount | None = Field(None, description="an amount from 0, with at most 6 decimals")
    max_output_chars: int | None = Field(None, strict=True, ge=500, le=10**9, description="a whole number from 500")


def _number(text: str) -> float:
    """A script may write 60 as 60.0."""
    return int(number) if (number := float(text)).is_integer() else number


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def normal_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    # Marks count as letters: Hindi and Thai cannot be written without them.
    valid = all(c.isalpha() or c.isdecimal() or c in "._-" or unicodedata.category(c)[0] == "M" for c in name)
    if not valid or not 1 <= len(name) <= 64:
        raise ValueError(NAME_RULE)
    return name


def read_document(source: Secret) -> dict[str, Any]:
    def no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        counts = Counter(unicodedata.normalize("NFC", key) for key, _ in pairs)
        for key, count in counts.items():
            if count > 1:
                raise source.error(f"the same name or key{_quoted(key)} appears twice; remove or rename one of them")
        return dict(pairs)

    try:
        document = json.loads(source.read(), object_pairs_hook=no_repeats, parse_float=_number)
    except json.JSONDecodeError as error:
        raise source.error(
            f"not JSON at line {error.lineno}, column {error.colno}; use UTF-8 and straight double quotes, "
            "with no comments, full-width punctuation or trailing comma"
        ) from None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise source.error('must be a JSON object such as {"alice": "<token>"}')
    return document


def parse_registry(document: dict[str, Any], source: Secret) -> ProfileRegistry:
    registry = ProfileRegistry({}, {})
    problems = [] if document else ["there are no profiles; add one with `deepseek-search-mcp token add NAME`"]
    for position, (name, value) in enumerate(document.items(), 1):
        try:
            _add_profile(registry, name, value)
        except ValueError as error:
            problems.append(f"profile {position}{_quoted(name)}: {error}")
    if problems:
        raise source.error(*problems)
    return registry


def _quoted(name: str) -> str:
    """The name for use in a message. A long one is left out, because it could be a token in the wrong place."""
    return f" ({name})" if 0 < len(name) < 24 and name.isprintable() else ""


def _add_profile(registry: ProfileRegistry, name: str, value: object) -> None:
    entry = _parse_entry({"tokens": [value]} if isinstance(value, str) else value)
    budget = None if entry.daily_budget is None else to_millionths(entry.daily_budget)
    profile = Profile(
        normal_name(name), entry.requests_per_minute, entry.max_concurrency, budget, entry.max_output_chars
    )
    registry.profiles[profile.name] = profile
    for token in entry.tokens:
        token_digest, expires = parse_token(token)
        if token_digest in registry.grants:
            raise ValueError(
                "the same token appears twice, as plain text or as a hash; give each profile its own token"
            )
        registry.grants[token_digest] = Grant(profile, expires)


def _parse_entry(value: object) -> _Entry:
    try:
        return _Entry.model_validate(value)
    except ValidationError as error:
        place = error.errors()[-1]["loc"]
    if not place:
        raise ValueError('give a token, or an object with "tokens"')
    if field := _Entry.model_fields.get(key := str(place[0])):
        raise ValueError(f'"{key}" must be {field.description}')
    raise ValueError(f"unknown key{_quoted(key)}; the keys are {', '.join(_Entry.model_fields)}")


def parse_token(entry: object) -> tuple[str, datetime | None]:
    """An entry of `tokens` as its digest and expiry."""
    if isinstance(entry, str):
        if len(entry) < MIN_TOKEN_CHARS or not is_header_safe(entry):
            raise ValueError(
                f"a token is at least {MIN_TOKEN_CHARS} characters of printable ASCII without spaces; "
                "`openssl rand -hex 32` makes one"
            )
        return digest(entry), None
    if not isinstance(entry, dict) or entry.keys() - {"sha256", "expires"}:
        raise ValueError(f"{_ENTRY_RULE}, with no unknown key")
    sha256, expires = entry.get("sha256"), entry.get("expires")
    if not isinstance(sha256, str) or not re.fullmatch("[0-9a-fA-F]{64}", sha256):
        raise ValueError(_ENTRY_RULE)
    return sha256.lower(), None if expires is None else _parse_time(expires)


def _parse_time(text: object) -> datetime:
    try:
        moment = datetime.fromisoformat(text) if isinstance(text, str) else None
    except ValueError:
        moment = None
    if moment is None or moment.tzinfo is None:
        raise ValueError('"expires" must be a time with its zone, such as 2027-01-01T00:00:00Z')
    return moment
