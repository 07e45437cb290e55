"""Profiles: who may call, and within which limits."""

import hashlib
import time
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Tool = Literal["search", "fetch"]
TOOLS: tuple[Tool, ...] = ("search", "fetch")
MIN_TOKEN_CHARS = 32
NAME_RULE = "a name is 1 to 64 letters, digits, '.', '_' or '-'"


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    daily_budget: int | None = None  # In millionths, like all money.
    monthly_budget: int | None = None


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    requests_per_minute: int | None = None
    max_concurrency: int | None = None
    daily_budget: int | None = None
    monthly_budget: int | None = None
    max_output_chars: int | None = None
    tools: frozenset[Tool] = frozenset(TOOLS)
    allowed_sites: frozenset[str] = frozenset()  # Empty allows all.
    blocked_sites: frozenset[str] = frozenset()
    note: str = ""
    group: Group | None = None
    is_paused: bool = False

    @property
    def group_name(self) -> str:
        return self.group.name if self.group else ""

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
    groups: dict[str, Group]  # Those with a budget or a member.

    def identify(self, token_digest: str) -> Profile | None:
        grant = self.grants.get(token_digest)
        return grant.profile if grant and not grant.expired else None


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def normal_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    # Marks count as letters: Hindi and Thai cannot be written without them.
    valid = all(c.isalpha() or c.isdecimal() or c in "._-" or unicodedata.category(c)[0] == "M" for c in name)
    if not valid or not 1 <= len(name) <= 64:
        raise ValueError(NAME_RULE)
    return name
