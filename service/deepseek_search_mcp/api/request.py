"""An HTTP request, and the caller's connection."""

import asyncio

from starlette.types import Receive, Scope


class HttpRequest:
    """It also implements core.context.Connection."""

    __slots__ = ("_disconnect", "headers", "method", "path", "query_string", "receive")

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.query_string: bytes = scope["query_string"]
        self.headers = _read_headers(scope)
        self.receive = receive
        self._disconnect: asyncio.Future[object] | None = None

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    def watch(self) -> None:
        """Once the body has been read, the only message that can still arrive is the disconnect."""
        self._disconnect = self._disconnect or asyncio.ensure_future(self.receive())

    @property
    def is_closed(self) -> bool:
        return self._disconnect is not None and self._disconnect.done()

    def stop_watching(self) -> None:
        if self._disconnect:
            self._disconnect.cancel()
            self._disconnect = None


def _read_headers(scope: Scope) -> dict[str, str]:
    """The values of a repeated header are joined with commas, which makes a second Host, Origin or token invalid."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers
