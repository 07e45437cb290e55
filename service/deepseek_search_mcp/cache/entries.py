"""A result with its age, and its form on a backend."""

import dataclasses
import json
import time
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from ..core.results import Hit, Page

T = TypeVar("T")
_FORMS: dict[str, TypeAdapter[Any]] = {
    "search": TypeAdapter(tuple[float, list[Hit]]),
    "fetch": TypeAdapter(tuple[float, Page]),
}


@dataclass(frozen=True)
class CacheResult(Generic[T]):
    value: T
    stored_at: float | None = None  # None: DeepSeek has just sent it
    fresh: bool = True  # this call asked DeepSeek itself

    @staticmethod
    def of(value: "T | CacheResult[T]") -> "CacheResult[T]":
        return value if isinstance(value, CacheResult) else CacheResult(value)

    @property
    def age(self) -> int | None:
        return None if self.stored_at is None else max(0, int(time.time() - self.stored_at))


def encode(found: CacheResult[Any]) -> bytes:
    def plain(value: Any) -> object:
        return dataclasses.asdict(value) if isinstance(value, Hit | Page) else str(value)

    text = json.dumps([found.stored_at or time.time(), found.value], default=plain, ensure_ascii=False)
    return text.encode(errors="ignore")  # drops lone surrogates, which are never shown


def decode(tool: str, data: bytes | None) -> CacheResult[Any] | None:
    """What cannot be read is a miss."""
    try:
        stored_at, value = _FORMS[tool].validate_json(data) if data else (0, None)
    except ValueError:
        return None
    return CacheResult(value, stored_at, fresh=False) if value and 0 < stored_at < 1e11 else None
