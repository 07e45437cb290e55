"""An HTTP response, with the headers that every response of the service has."""

import json
from dataclasses import dataclass, field

from starlette.types import Send

from ..core.outcomes import Outcome


@dataclass(slots=True)
class Response:
    outcome: Outcome
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    is_reported: bool = False  # The endpoint has already reported each of the request's calls.

    async def send(self, send: Send) -> None:
        headers = {"x-mcp-outcome": self.outcome.word, "cache-control": "no-store"}
        if self.status != 204:
            headers |= {"content-type": "application/json", "content-length": str(len(self.body))}
        raw = [(name.encode(), value.encode()) for name, value in (headers | self.headers).items()]
        await send({"type": "http.response.start", "status": self.status, "headers": raw})
        await send({"type": "http.response.body", "body": self.body})


def to_json(document: object) -> bytes:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
