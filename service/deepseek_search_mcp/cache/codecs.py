"""How results are serialised in the cache: a JSON list of the time of storing and the value."""

import dataclasses
import json
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from ..core.results import CacheResult, Hit, Page

T = TypeVar("T")


class Codec(Generic[T]):
    def __init__(self, adapter: TypeAdapter[tuple[float, T]]) -> None:
        self._adapter = adapter

    def encode(self, result: CacheResult[T]) -> bytes:
        text = json.dumps([result.stored_at, result.value], default=_to_json, ensure_ascii=False)
        return text.encode(errors="ignore")  # This drops lone surrogates, which are never shown anyway.

    def decode(self, data: bytes | None) -> CacheResult[T] | None:
        """Data that cannot be read counts as a cache miss."""
        if not data:
            return None
        try:
            stored_at, value = self._adapter.validate_json(data)
        except ValueError:
            return None
        return CacheResult(value, stored_at) if value and 0 < stored_at < 1e11 else None


def _to_json(value: Any) -> object:
    return dataclasses.asdict(value) if isinstance(value, Hit | Page) else str(value)


HITS = Codec(TypeAdapter(tuple[float, list[Hit]]))
PAGE = Codec(TypeAdapter(tuple[float, Page]))
