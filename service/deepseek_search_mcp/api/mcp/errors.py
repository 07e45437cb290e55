"""How MCP says each outcome."""

import json

from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ..errors import HTTP_STATUSES, error_headers, search_hints
from ..response import Response
from .message import Message

# Any other outcome can only end a tool call, and is a tool result.
STATUSES = HTTP_STATUSES | {Outcome.BAD_ENVELOPE: 400, Outcome.BAD_VERSION: 400}
STATUSES |= dict.fromkeys((Outcome.UNKNOWN_METHOD, Outcome.UNKNOWN_TOOL, Outcome.BAD_PARAMS), 200)
_NEVER_A_TOOL_RESULT = (Outcome.BAD_VERSION, Outcome.UNKNOWN_TOOL, Outcome.BAD_PARAMS)
_INVALID_REQUEST = -32600
_CODES = {
    Outcome.BAD_JSON: -32700,
    Outcome.UNKNOWN_METHOD: -32601,
    Outcome.UNKNOWN_TOOL: -32602,
    Outcome.BAD_PARAMS: -32602,
    Outcome.INTERNAL_ERROR: -32603,
    Outcome.RATE_LIMITED: -32000,
    Outcome.NOT_READY: -32000,
}
# Hermes repeats a call whose error says "connection closed", "session expired" or the like, and it blanks the word
# after "Bearer". No text, here or in the core, may contain either.
TEXTS = search_hints("need_content") | {
    Outcome.BAD_METHOD: "This path accepts only POST. For MCP, use the Streamable HTTP transport.",
    Outcome.BAD_ENVELOPE: "The body must be one JSON-RPC 2.0 message, not a batch, with a string or integer id.",
    Outcome.BAD_VERSION: "Unsupported protocol version. Use initialize, with version 2025-11-25 or earlier.",
    Outcome.UNKNOWN_METHOD: "Unknown method. Use initialize, ping, tools/list or tools/call.",
    Outcome.BAD_PARAMS: "The params are invalid for this method. Those of tools/call look like this: "
    '{"name": "search", "arguments": {"query": "redis sentinel failover"}}',
}


def error_response(error: ServiceError, message: Message | None = None) -> Response:
    """A failed tool call gets HTTP 200 and a tool result, because any other status ends some clients' sessions."""
    outcome, text = error.outcome, TEXTS.get(error.outcome, error.text)
    reply: dict[str, object] = {"jsonrpc": "2.0", "id": message.id if message else None}
    if message and message.is_tool_call and outcome not in _NEVER_A_TOOL_RESULT:
        status, reply["result"] = 200, {"content": [{"type": "text", "text": text}], "isError": outcome.is_error}
    else:  # A caller who hangs up before the body has arrived has an outcome without a status, and reads no reply.
        status, reply["error"] = (
            STATUSES.get(outcome, 200),
            {"code": _CODES.get(outcome, _INVALID_REQUEST), "message": text},
        )
    return Response(outcome, status, json.dumps(reply, separators=(",", ":")).encode(), error_headers(error))
