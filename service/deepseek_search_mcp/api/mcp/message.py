"""JSON-RPC messages. The SDK's own errors repeat their input, and some inputs crash it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ..response import Response

_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Message:
    id: str | int | None  # None for a notification or a client's response. Those get no answer.
    method: str
    params: dict[str, Any]

    @property
    def is_tool_call(self) -> bool:
        return self.method == "tools/call" and self.id is not None


def parse_message(document: object) -> Message:
    if not isinstance(document, dict) or document.get("jsonrpc") != "2.0" or not all(map(_is_text, document)):
        raise ServiceError(Outcome.BAD_ENVELOPE)
    method, params = document.get("method"), document.get("params")
    has_valid_id = type(document.get("id")) is int or _is_text(document.get("id"))
    response_fields = document.keys() & {"result", "error"}

    is_request = isinstance(method, str) and isinstance(params, dict | None) and not response_fields
    if is_request and (has_valid_id or "id" not in document):
        return Message(document.get("id"), document["method"], params or {})
    is_response = "method" not in document and len(response_fields) == 1
    if is_response and has_valid_id:
        return Message(None, "", {})
    raise ServiceError(Outcome.BAD_ENVELOPE)


def tool_arguments(message: Message) -> dict[str, Any]:
    """Some clients pass a model's arguments on as the JSON text that the model wrote."""
    arguments = message.params.get("arguments")
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments.strip() or "null", parse_constant=int)
    if not isinstance(arguments, dict | None):
        raise ServiceError(Outcome.BAD_PARAMS)
    return arguments or {}


def result_response(message: Message, result: dict[str, object]) -> Response:
    return Response(Outcome.OK, 200, json.dumps({"jsonrpc": "2.0", "id": message.id, "result": result}).encode())


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not _SURROGATE.search(value)
