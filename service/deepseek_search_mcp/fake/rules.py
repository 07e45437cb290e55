"""DeepSeek's checks on a request, and its errors word for word."""

import ipaddress
import json
import uuid
from typing import Any
from urllib.parse import urlsplit

_INVALID = "invalid_request_error"
_ERRORS = {
    400: (_INVALID, "Invalid JSON request"),
    401: ("authentication_error", "Authentication Fails (missing key)"),
    402: ("unknown_error", "Insufficient Balance"),
    403: ("permission_error", "URL access denied"),
    404: ("not_found_error", "failed to fetch URL"),
    413: ("payload_too_large_error", "Request body exceeds 1048576 bytes"),
    429: ("rate_limit_error", "Too many requests. Please pace your requests reasonably. Your current QPS: 25"),
    500: ("internal_error", "Internal Server Error"),
    504: ("gateway_timeout_error", "Request timeout"),
}
_TYPES: dict[str, dict[str, type]] = {
    "search": {"query": str, "count": int, "need_content": bool, "ori_question": str, "localization": str},
    "fetch": {"url": str},
}
_EXPECTED = {str: "a string", int: "u32", bool: "a boolean"}
_KINDS = {
    str: "string {}",
    int: "integer `{}`",
    bool: "boolean `{}`",
    float: "floating point `{}`",
    list: "sequence",
    dict: "map",
}


class Refused(Exception):
    def __init__(self, status: int, message: str | None = None) -> None:
        kind, usual = _ERRORS.get(status, _ERRORS[500])
        self.status = status
        error = {
            "message": f"{message or usual} (request_id: {uuid.uuid4()})",
            "type": kind,
            "param": None,
            "code": kind if status >= 500 else _INVALID,
        }
        self.document = {"error": error}


def check_key(header: str | None, keys: list[str]) -> None:
    if not header:
        raise Refused(401)
    if header.removeprefix("Bearer ") not in keys:
        raise Refused(401, f"Authentication Fails, Your api key: ****{header[-4:]} is invalid")


def parse_request(tool: str, content_type: str, body: bytes) -> dict[str, Any]:
    def invalid(detail: str) -> Refused:
        return Refused(400, f"Invalid JSON request: {detail} at line 1 column {len(body)}")

    if len(body) > 2**20:
        raise Refused(413)
    if content_type != "application/json":
        raise Refused(400, "Content-Type must be application/json")
    try:
        fields = json.loads(body or b"null")
        json.dumps(fields, ensure_ascii=False).encode()
    except UnicodeError:
        raise invalid("invalid unicode code point") from None
    except ValueError:
        raise invalid("expected value") from None
    if not isinstance(fields, dict):
        raise Refused(400, "Request body must be a JSON object")
    for name, wanted in _TYPES[tool].items():
        value = fields.get(name)
        if name in fields and type(value) is not wanted and (name, value) != ("ori_question", None):
            kind = _KINDS.get(type(value), "null").format(json.dumps(value))
            raise invalid(f"invalid type: {kind}, expected {_EXPECTED[wanted]}")
    if tool == "search" and fields.get("count", 0) < 0:
        raise invalid(f"invalid value: integer `{fields['count']}`, expected u32")
    if (required := next(iter(_TYPES[tool]))) not in fields:
        raise invalid(f"missing field `{required}`")
    if problem := _search_problem(fields) if tool == "search" else _url_problem(fields["url"]):
        raise Refused(400, problem)
    return fields


def _search_problem(fields: dict[str, Any]) -> str | None:
    if not fields["query"].strip():
        return "'query' must not be empty"
    if len(fields["query"]) > 128:
        return "'query' must be at most 128 characters"
    if not 1 <= fields.get("count", 10) <= 50:
        return "'count' must be between 1 and 50"
    if (question := fields.get("ori_question")) is not None and (not question.strip() or len(question) > 128):
        return "'ori_question' must be between 1 and 128 characters"
    try:
        ipaddress.ip_address(fields.get("localization") or "::")
    except ValueError:
        return "'localization' must be a valid IP address"
    return None


def _url_problem(text: str) -> str | None:
    if len(text) > 8192:
        return "'url' must be at most 8192 characters"
    try:
        url = urlsplit(text)
    except ValueError:
        url = None
    if not url or not url.scheme:
        return "'url' must be a valid HTTP or HTTPS URL"
    if url.scheme not in ("http", "https") or not url.hostname:
        return "'url' must be an HTTP or HTTPS URL with a host"
    return "'url' must not contain credentials" if url.username or url.password else None
