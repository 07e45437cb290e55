"""Sends a test alert."""

from ...config.notify_urls import load_receivers
from ...config.settings import Settings
from ...observability.alert_texts import TEST
from ...observability.notifier import deliver
from .finding import Finding, ok, problem


def send_test_alert(settings: Settings) -> list[Finding]:
    return [
        ok(f"Alert receiver {position} accepted a test message.")
        if deliver(TEST, receiver)
        else problem(f"Alert receiver {position} did not accept a test message. Check its URL in MCP_NOTIFY_URLS.")
        for position, receiver in enumerate(load_receivers(settings.notify_urls), 1)
    ] or [problem("--notify: MCP_NOTIFY_URLS is not set, so there is nowhere to send a test message.")]
