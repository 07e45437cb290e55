"""The gate's own replies."""

import json
from dataclasses import dataclass, field

from starlette.types import Send

from ..core.outcomes import Outcome, ServiceError
from ..limits.rate_limiter import OverWindow
from .mcp.message import Envelope

_REFUSAL_HEADERS = {
    Outcome.NO_TOKEN: {"www-authenticate": "Bearer"},
    Outcome.BAD_TOKEN: {"www-authenticate": "Bearer"},
    Outcome.BAD_METHOD: {"allow": "POST"},
    Outcome.BODY_TOO_LARGE: {"connection": "close"},
    Outcome.BODY_TIMEOUT: {"connection": "close"},
}


@dataclass(slots=True)
class Reply:
    outcome: Outcome
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)

    async def send(self, send: Send) -> None:
        headers = {"x-mcp-outcome": self.outcome.word, "cache-control": "no-store"}
        if self.status != 204:
            headers |= {"content-type": "application/json", "content-length": str(len(self.body))}
        raw = [(name.encode(), value.encode()) for name, value in (headers | self.headers).items()]
        await send({"type": "http.response.start", "status": self.status, "headers": raw})
        await send({"type": "http.response.body", "body": self.body})


def refusal(stop: ServiceError, envelope: Envelope | None = None) -> Reply:
    """A tool call is refused with HTTP 200 and a tool error: any other status ends some clients' sessions."""
    outcome = stop.outcome
    headers = dict(_REFUSAL_HEADERS.get(outcome, {}))
    if isinstance(stop, OverWindow):
        headers["retry-after"] = str(stop.wait)
    message: dict[str, object] = {"jsonrpc": "2.0", "id": envelope.id if envelope else None}
    if envelope and envelope.calls_a_tool and outcome is not Outcome.BAD_VERSION:
        status, message["result"] = 200, {"content": [{"type": "text", "text": stop.text}], "isError": True}
    else:
        status, message["error"] = outcome.status, {"code": outcome.code, "message": stop.text}
    return Reply(outcome, status, json.dumps(message).encode(), headers)


def preflight() -> Reply:
    allowed = "authorization, content-type, accept, mcp-protocol-version, mcp-session-id, mcp-method, mcp-name"
    headers = {"allow-methods": "POST, GET, DELETE", "allow-headers": allowed, "max-age": "600"}
    return Reply(Outcome.OK, 204, headers={f"access-control-{name}": value for name, value in headers.items()})


def cors_headers(origin: str) -> dict[str, str]:
    return {
        "access-control-allow-origin": origin,
        "access-control-expose-headers": "x-mcp-outcome, x-request-id, retry-after, www-authenticate",
        "vary": "Origin",
    }
