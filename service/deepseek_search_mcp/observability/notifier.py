"""Delivers alerts in background threads, so that a slow receiver never delays a call."""

import queue
import threading
import time
from typing import TYPE_CHECKING, Self

from .alert_texts import Alert
from .log import Log

if TYPE_CHECKING:
    from apprise import Apprise

_MOST_QUEUED = 1000
_STOP_SECONDS = 3
RETRY_SECONDS = (1, 5, 30)


class Notifier:
    def __init__(self, receivers: "list[Apprise]", log: Log) -> None:
        self._log = log
        self._queues: list[queue.SimpleQueue[Alert | None]] = [queue.SimpleQueue() for _ in receivers]
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._deliver_forever, args=each, daemon=True) for each in enumerate(receivers)
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """No other worker will send the alerts that are still queued, so they get a moment, without pauses."""
        self._stopping.set()
        deadline = time.monotonic() + _STOP_SECONDS
        for waiting in self._queues:
            waiting.put(None)
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def send(self, alert: Alert) -> None:
        for index, waiting in enumerate(self._queues):
            if waiting.qsize() < _MOST_QUEUED:
                waiting.put(alert)
            else:
                self._log.event("alert_failed", alert=alert.kind, receiver=index + 1, kind="backlog", will_retry=False)

    def _deliver_forever(self, index: int, receiver: "Apprise") -> None:
        from .delivery import deliver  # Its libraries take memory, so only a service with alerts imports them.

        while alert := self._queues[index].get():
            fields = {"alert": alert.kind, "receiver": index + 1}
            for pause in (*RETRY_SECONDS, None):
                if not (failure := deliver(alert, receiver)):
                    self._log.event("alert_sent", **fields)
                    break
                will_retry = failure.may_retry and pause is not None
                self._log.event(
                    "alert_failed", **fields, kind=failure.kind, status=failure.status, will_retry=will_retry
                )
                if not will_retry:
                    break
                self._stopping.wait(pause)
