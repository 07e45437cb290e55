"""Checks a body as JSON-RPC. The SDK's own refusals repeat their input, and some inputs crash it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ...core.outcomes import Outcome, ServiceError

MAX_DEPTH = 32
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Envelope:
    id: str | int | None  # None for a notification or a client's response, which get no answer
    method: str
    params: dict[str, Any]

    @property
    def calls_a_tool(self) -> bool:
        return self.method == "tools/call" and self.id is not None


def parse_envelope(content_type: str, body: bytes) -> Envelope:
    if content_type.partition(";")[0].strip().lower() != "application/json":
        raise ServiceError(Outcome.BAD_CONTENT_TYPE)
    try:
        message = json.loads(body.decode(), parse_constant=int)  # int refuses NaN and Infinity
    except (ValueError, RecursionError):
        raise ServiceError(Outcome.BAD_JSON) from None
    if body.count(b"{") + body.count(b"[") > MAX_DEPTH and _deeper_than(message, MAX_DEPTH):
        raise ServiceError(Outcome.BAD_JSON)
    if isinstance(message, dict) and message.get("jsonrpc") == "2.0" and all(map(_is_text, message)):
        method, params, answers = (message.get("method"), message.get("params"), message.keys() & {"result", "error"})
        usable_id = _is_id(message.get("id"))
        if isinstance(method, str) and isinstance(params, dict | None) and not answers:
            if usable_id or "id" not in message:
                return Envelope(message.get("id"), method, params or {})
        elif "method" not in message and len(answers) == 1 and usable_id:
            return Envelope(None, "", {})
    raise ServiceError(Outcome.BAD_ENVELOPE)


def _is_id(value: object) -> bool:
    return type(value) is int or _is_text(value)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not _SURROGATE.search(value)


def _deeper_than(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_deeper_than(child, depth - 1) for child in children)
