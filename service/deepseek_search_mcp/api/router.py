"""The checks on a request, in their order."""

from collections.abc import Callable, Collection

from mcp.shared.version import SUPPORTED_PROTOCOL_VERSIONS
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..auth.credentials import Credentials
from ..config.settings import Settings
from ..core.context import RequestContext
from ..core.outcomes import Outcome, ServiceError
from ..limits.rate_limiter import RateLimiter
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
        window: RateLimiter,
        credentials: Credentials,
        settings: Settings,
        log: Log,
        report: Callable[[RequestContext, int], None],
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
        context = RequestContext(self._credentials, receive)
        headers = read_headers(scope)
        envelope = None
        try:
            self._check_address(scope["path"], headers)
            if scope["method"] == "OPTIONS" and b"origin" in headers and b"access-control-request-method" in headers:
                reply = preflight()
            else:
                self._identify(context, headers)
                if scope["method"] != "POST":
                    raise ServiceError(Outcome.BAD_METHOD)
                body = await read_body(receive, headers.get(b"content-length", ""), self._settings.max_body_bytes)
                envelope = parse_envelope(headers.get(b"content-type", ""), body)
                await self._check_message(context, envelope, headers)
                reply = await self._serve(context, envelope, scope, body)
        except ServiceError as stop:
            reply = refusal(stop, envelope)
        except Exception as error:
            self._log.exception(error, request_id=context.request_id)
            reply = refusal(ServiceError(Outcome.INTERNAL_ERROR), envelope)
        finally:
            context.close()
        reply.headers["x-request-id"] = context.request_id
        if (origin := headers.get(b"origin", "")) in self._origins:
            reply.headers |= cors_headers(origin)
        context.outcome = reply.outcome
        if context.tool or reply.outcome is not Outcome.OK:
            self._report(context, reply.status)
        await reply.send(send)

    def _check_address(self, path: str, headers: dict[bytes, str]) -> None:
        if path != self._settings.path:
            raise ServiceError(Outcome.NOT_FOUND)
        if not self._settings.allowed_hosts.admit(headers.get(b"host", "")):
            raise ServiceError(Outcome.BAD_HOST)
        if b"origin" in headers and headers[b"origin"] not in self._origins:
            raise ServiceError(Outcome.BAD_ORIGIN)

    def _identify(self, context: RequestContext, headers: dict[bytes, str]) -> None:
        self._credentials.refresh()
        registry = self._credentials.registry
        if not (registry and self._credentials.ready):
            raise ServiceError(Outcome.NOT_READY)
        context.token_digest = bearer_digest(headers)
        if not (profile := registry.identify(context.token_digest)):
            raise ServiceError(Outcome.BAD_TOKEN)
        context.profile = profile

    async def _check_message(self, context: RequestContext, envelope: Envelope, headers: dict[bytes, str]) -> None:
        if envelope.calls_a_tool:
            context.tool = next((name for name in self._tool_names if name == envelope.params.get("name")), "")
        counted = await self._window.count(context.profile, context.request_id)
        version = headers.get(b"mcp-protocol-version")
        # `initialize` negotiates its version in its body.
        if version is not None and version not in SUPPORTED_PROTOCOL_VERSIONS and envelope.method != "initialize":
            raise ServiceError(Outcome.BAD_VERSION)
        if envelope.id is not None and envelope.method not in _METHODS:
            raise ServiceError(Outcome.UNKNOWN_METHOD)
        if envelope.calls_a_tool and not counted:
            raise ServiceError(Outcome.REDIS_DOWN)

    async def _serve(self, context: RequestContext, envelope: Envelope, scope: Scope, body: bytes) -> Reply:
        if envelope.id is None:  # a stateless server has nothing to do for it
            return Reply(Outcome.OK, 202)
        sent: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        async def send(message: Message) -> None:
            sent.append(message)

        # Never cancelled, since the SDK would leak its tasks: a tool keeps its own deadline.
        await self._sdk({**scope, "headers": _SDK_HEADERS, "context": context}, receive, send)
        start, content = sent
        if start["status"] != 200:
            raise RuntimeError("the SDK refused a message that the gate had passed")
        # The SDK answers params of the wrong shape itself, with a fixed text.
        refused = not context.outcome and content["body"].endswith(b'"Invalid request parameters","data":""}}')
        return Reply(context.outcome or (Outcome.BAD_PARAMS if refused else Outcome.OK), 200, content["body"])
