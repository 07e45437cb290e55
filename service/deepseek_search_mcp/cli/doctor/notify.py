"""Sends a test alert."""

from collections.abc import Iterator

from ...config.addresses import is_loopback
from ...config.notify_urls import load_receivers
from ...config.settings import Settings
from ...observability.alert_texts import TEST
from ...observability.delivery import deliver
from .finding import Finding, ok, problem

_HINTS = {
    "dns": "its host name does not resolve (DNS)",
    "connection": "the connection failed. Check its address, the firewall and HTTPS_PROXY",
    "tls": "TLS failed. Check that the port speaks HTTPS, or name a private CA's file in REQUESTS_CA_BUNDLE",
    "timeout": "it did not answer in time",
    "status": "it answered with HTTP status {status}. Check its URL in MCP_NOTIFY_URLS",
    "refused": "the bot refused it. Check its token, and its keyword, signature or list of addresses",
    "unknown": "Apprise gave no reason. Check its URL in MCP_NOTIFY_URLS",
}
_IN_A_CONTAINER = " In a container, 127.0.0.1 and localhost are the container itself, and not its host."


def send_test_alert(settings: Settings) -> Iterator[Finding]:
    if not (receivers := load_receivers(settings.notify_urls)):
        yield problem("--notify: MCP_NOTIFY_URLS is not set, so there is nowhere to send a test message.")
    for position, receiver in enumerate(receivers, 1):
        if failure := deliver(TEST, receiver):
            why = _HINTS[failure.kind].format(status=failure.status)
            is_local = failure.kind == "connection" and is_loopback(str(next(iter(receiver)).host).strip("[]"))
            yield problem(
                f"Alert receiver {position} did not accept a test message: {why}.{_IN_A_CONTAINER * is_local}"
            )
        else:
            yield ok(f"Alert receiver {position} accepted a test message.")
