"""Hands one alert to Apprise, and finds out why it failed.

Apprise answers only yes or no, says yes to some refusals, and chooses proxies by other rules than the service does.
So this wraps the one function through which it sends HTTP. Nothing else in the service uses `requests`.
"""

import socket
import ssl
from contextlib import suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple

import httpx
import requests
from urllib3.exceptions import ConnectTimeoutError, ProxyError

from ..core.errors import chain_of
from ..deepseek.proxy import proxy_for
from .alert_texts import Alert

if TYPE_CHECKING:
    from apprise import Apprise

_RETRIED_STATUSES = (429, 500, 502, 503)


class Failure(NamedTuple):
    kind: str  # dns, connection, tls, timeout, status, refused or unknown.
    may_retry: bool = False  # The alert plainly did not arrive, and a later try may succeed.
    status: int | None = None


# The exchanges of one delivery. Apprise sends from another thread, but in a copy of its caller's context.
_exchanges: ContextVar[list[requests.Response | Exception]] = ContextVar("exchanges")
_send = requests.Session.send


def _watched_send(session: requests.Session, request: requests.PreparedRequest, **options: Any) -> requests.Response:
    if (exchanges := _exchanges.get(None)) is None:
        return _send(session, request, **options)
    if proxy := proxy_for(httpx.URL(request.url or "")):
        login = dict(zip(("username", "password"), proxy.auth or (), strict=False))
        options["proxies"] = {"all": str(proxy.url.copy_with(**login)).replace("socks5://", "socks5h://")}
    else:
        options["proxies"] = {}
    try:
        exchanges.append(response := _send(session, request, **options))
    except Exception as error:
        exchanges.append(error)
        raise
    return response


requests.Session.send = _watched_send  # type: ignore[method-assign, assignment]


def deliver(alert: Alert, receiver: "Apprise") -> Failure | None:
    exchanges: list[requests.Response | Exception] = []
    watching, was_sent = _exchanges.set(exchanges), False
    with suppress(Exception):  # A fault in one of Apprise's plug-ins must not end the delivery of later alerts.
        was_sent = bool(
            receiver.notify(title=f"deepseek-search-mcp: {alert.title}", body=alert.body, body_format="text")
        )
    _exchanges.reset(watching)
    return _failure(exchanges[-1] if exchanges else None, was_sent)


def _failure(result: requests.Response | Exception | None, was_sent: bool) -> Failure | None:
    if isinstance(result, requests.Response) and result.ok and (not was_sent or _has_error_code(result)):
        return Failure("refused")
    if was_sent:
        return None
    if isinstance(result, requests.Response):
        return Failure("status", result.status_code in _RETRIED_STATUSES, result.status_code)
    causes = list(chain_of(result))
    for kinds, failure in (
        (socket.gaierror, Failure("dns", True)),
        (ssl.SSLCertVerificationError, Failure("tls", True)),
        (ssl.SSLError, Failure("tls")),
        (ConnectTimeoutError | ProxyError, Failure("connection", True)),  # A refused connection is one of the first.
        (requests.Timeout, Failure("timeout")),
        (OSError, Failure("connection")),
    ):
        if any(isinstance(cause, kinds) for cause in causes):
            return failure
    return Failure("unknown")


def _has_error_code(response: requests.Response) -> bool:
    """DingTalk and WeCom refuse a message with status 200 and an `errcode`. Feishu has two other names for it."""
    try:
        reply = response.json()
    except ValueError:
        return False
    names = ("code", "StatusCode") if "/bot/v2/hook/" in response.url else ("errcode",)
    return isinstance(reply, dict) and any(reply.get(name) not in (None, 0, "0") for name in names)
