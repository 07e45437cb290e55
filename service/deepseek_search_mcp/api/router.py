"""The checks on a request, in their order."""

from collections.abc import Callable, Collection

from mcp.shared.version import SUPPORTED_PROTOCOL_VERSIONS
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..auth.credentials import Credentials
from ..config.settings import Settings
from ..core.context import Exchange
from ..core.outcomes import Outcome, Stop
from ..limits.rate_limiter import Window
from ..observability.log import Log
from .body import read_body
from .mcp.message import Envelope, parse_envelope
from .request import bearer_digest, read_headers
from .response import Reply, cors_headers, preflight, refusal

_METHODS = frozenset({"initialize", "ping", "tools/list", "tools/call"})
# All that the SDK is shown: no token or session id reaches it, and any Accept will do.
_SDK_HEADERS = [(b"accept", b"application/json"), (b"content-type", b"application/json")]


class Gate:
    def __init__(
        self,
        sdk: ASGIApp,
        tool_names: Collection[str],
        window: Window,
        credentials: Credentials,
        settings: Settings,
        log: Log,
        report: Callable[[Exchange, int], None],
    ) -> None:
        self._sdk = sdk
        self._tool_names = tool_names
        self._window = window
        self._credentials = credentials
        self._settings = settings
        self._origins = settings.allowed_origins or frozenset()
        self._log = log
        self._report = report

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(self._credentials, receive)
        headers = read_headers(scope)
        envelope = None
        try:
            self._check_address(scope["path"], headers)
            if scope["method"] == "OPTIONS" and b"origin" in headers and b"access-control-request-method" in headers:
                reply = preflight()
            else:
                self._identify(exchange, headers)
                if scope["method"] != "POST":
                    raise Stop(Outcome.BAD_METHOD)
                body = await read_body(receive, headers.get(b"content-length", ""), self._settings.max_body_bytes)
                envelope = parse_envelope(headers.get(b"content-type", ""), body)
                await self._check_message(exchange, envelope, headers)
                reply = await self._serve(exchange, envelope, scope, body)
        except Stop as stop:
            reply = refusal(stop, envelope)
        except Exception as error:
            self._log.exception(error, request_id=exchange.request_id)
            reply = refusal(Stop(Outcome.INTERNAL_ERROR), envelope)
        finally:
            exchange.close()
        reply.headers["x-request-id"] = exchange.request_id
        if (origin := headers.get(b"origin", "")) in self._origins:
            reply.headers |= cors_headers(origin)
        exchange.outcome = reply.outcome
        if exchange.tool or reply.outcome is not Outcome.OK:
            self._report(exchange, reply.status)
        await reply.send(send)

    def _check_address(self, path: str, headers: dict[bytes, str]) -> None:
        if path != self._settings.path:
            raise Stop(Outcome.NOT_FOUND)
        if not self._settings.allowed_hosts.admit(headers.get(b"host", "")):
            raise Stop(Outcome.BAD_HOST)
        if b"origin" in headers and headers[b"origin"] not in self._origins:
            raise Stop(Outcome.BAD_ORIGIN)

    def _identify(self, exchange: Exchange, headers: dict[bytes, str]) -> None:
        self._credentials.refresh()
        roster = self._credentials.roster
        if not (roster and self._credentials.ready):
            raise Stop(Outcome.NOT_READY)
        exchange.token_digest = bearer_digest(headers)
        if not (profile := roster.identify(exchange.token_digest)):
            raise Stop(Outcome.BAD_TOKEN)
        exchange.profile = profile

    async def _check_message(self, exchange: Exchange, envelope: Envelope, headers: dict[bytes, str]) -> None:
        if envelope.calls_a_tool:
            exchange.tool = next((name for name in self._tool_names if name == envelope.params.get("name")), "")
        counted = await self._window.count(exchange.profile, exchange.request_id)
        version = headers.get(b"mcp-protocol-version")
        # `initialize` negotiates its version in its body.
        if version is not None and version not in SUPPORTED_PROTOCOL_VERSIONS and envelope.method != "initialize":
            raise Stop(Outcome.BAD_VERSION)
        if envelope.id is not None and envelope.method not in _METHODS:
            raise Stop(Outcome.UNKNOWN_METHOD)
        if envelope.calls_a_tool and not counted:
            raise Stop(Outcome.REDIS_DOWN)

    async def _serve(self, exchange: Exchange, envelope: Envelope, scope: Scope, body: bytes) -> Reply:
        if envelope.id is None:  # a stateless server has nothing to do for it
            return Reply(Outcome.OK, 202)
        sent: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        async def send(message: Message) -> None:
            sent.append(message)

        # Never cancelled, since the SDK would leak its tasks: a tool keeps its own deadline.
        await self._sdk({**scope, "headers": _SDK_HEADERS, "exchange": exchange}, receive, send)
        start, content = sent
        if start["status"] != 200:
            raise RuntimeError("the SDK refused a message that the gate had passed")
        # The SDK answers params of the wrong shape itself, with a fixed text.
        refused = not exchange.outcome and content["body"].endswith(b'"Invalid request parameters","data":""}}')
        return Reply(exchange.outcome or (Outcome.BAD_PARAMS if refused else Outcome.OK), 200, content["body"])
