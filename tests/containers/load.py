"""Callers that keep a stack busy while a test does something to it."""

import contextlib
import itertools
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.waiting import wait_for

CALLERS = 12  # more than the 8 slots, so that some calls are always waiting
MOST_CALLS = 4000  # the fake remembers 5,000
MOST_SECONDS = 400


class Load:
    def __init__(self, stack, with_gets):
        self._with_gets = with_gets
        self.refused_at = []
        self._stack = stack
        self._numbers = itertools.count()
        self._deadline = time.monotonic() + MOST_SECONDS
        self.stopped = threading.Event()
        self.outcomes = []

    def call_until_stopped(self):
        with httpx.Client(trust_env=False) as http:
            while not self.stopped.is_set() and time.monotonic() < self._deadline:
                number = next(self._numbers)
                assert number < MOST_CALLS
                try:
                    outcome = self._call(number, http).headers["x-mcp-outcome"]
                except httpx.TransportError:
                    self.refused_at.append(time.monotonic())
                    outcome = "no_connection"
                self.outcomes.append(outcome)
                if outcome != "ok":
                    time.sleep(0.5)

    def _call(self, number, http):
        query = f"call {number} mock-delay=0.6"
        if not self._with_gets or number % 2:
            return self._stack.search(query, http=http)
        return self._stack.get("/searxng/search", http, q=query) if number % 10 else self._stack.get("/usage", http)

    def wait_until_steady(self):
        """Until 30 new calls in a row have succeeded. A dead replica's slots come back when their leases end."""
        start = len(self.outcomes)
        wait_for(lambda: self.outcomes[start:][-30:] == ["ok"] * 30, seconds=120)


@contextlib.contextmanager
def under_load(stack, with_gets=False):
    """Afterwards, checks that no call reached DeepSeek twice and that the ledger covers all that DeepSeek billed."""
    stack.fake("reset")
    before, load = stack.ledger(), Load(stack, with_gets)
    with ThreadPoolExecutor(CALLERS) as pool:
        callers = [pool.submit(load.call_until_stopped) for _ in range(CALLERS)]
        try:
            load.wait_until_steady()
            yield load
            load.wait_until_steady()
        finally:
            load.stopped.set()
    for caller in callers:
        caller.result()

    fake = stack.fake("seen")
    arrivals = Counter(request["body"]["query"] for request in fake["seen"] if "body" in request)
    assert max(arrivals.values()) == 1

    def ledger_covers_the_bill():
        ledger = stack.ledger() - before
        return ledger["billed"] <= fake["billed"] <= ledger["billed"] + ledger["unknown"] and ledger

    ledger = load.ledger = wait_for(ledger_covers_the_bill)
    load.billed = fake["billed"]
    print(f"outcomes {dict(Counter(load.outcomes))}; DeepSeek billed {fake['billed']}; ledger {dict(ledger)}")
