"""Delivers alerts through Apprise, in background threads, so that a slow receiver never delays a call."""

import queue
import threading
from typing import TYPE_CHECKING, NamedTuple

from .log import Log

if TYPE_CHECKING:
    from apprise import Apprise

_MOST_QUEUED = 1000


class Alert(NamedTuple):
    """Its text must never hold a query, a URL, a token or the key."""

    kind: str  # One word, for the log.
    title: str
    body: str  # What happened, and what to do about it.


def deliver(alert: Alert, receiver: "Apprise") -> bool:
    return bool(receiver.notify(title=f"deepseek-search-mcp: {alert.title}", body=alert.body, body_format="text"))


class Notifier:
    def __init__(self, receivers: "list[Apprise]", log: Log) -> None:
        self._log = log
        self._queues: list[queue.Queue[Alert]] = [queue.Queue(_MOST_QUEUED) for _ in receivers]
        for index, receiver in enumerate(receivers):
            threading.Thread(target=self._deliver_forever, args=(index, receiver), daemon=True).start()

    def send(self, alert: Alert) -> None:
        for index, waiting in enumerate(self._queues):
            try:
                waiting.put_nowait(alert)
            except queue.Full:
                self._log.event("alert_failed", alert=alert.kind, receiver=index + 1)

    def _deliver_forever(self, index: int, receiver: "Apprise") -> None:
        while alert := self._queues[index].get():
            event = "alert_sent" if deliver(alert, receiver) else "alert_failed"
            self._log.event(event, alert=alert.kind, receiver=index + 1)
