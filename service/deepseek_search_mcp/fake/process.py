"""The fake in a process of its own, and the remote control for it."""

import subprocess
import sys
from typing import Any, Self

import httpx

from . import API_KEY


class FakeProcess:
    """It lives until `close`, or until this process and those forked from it have ended."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-m", __package__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        assert self.process.stdout
        self.url = self.process.stdout.readline().decode().strip()
        if not self.url:
            raise RuntimeError("the fake upstream did not start")
        self._control = httpx.Client(base_url=f"{self.url}/_fake/", trust_env=False, timeout=30)

    @property
    def settings(self) -> dict[str, str]:
        return {"DEEPSEEK_BASE_URL": self.url, "DEEPSEEK_API_KEY": API_KEY}

    def ask(self, action: str = "totals", **options: object) -> Any:
        """`totals`, `seen`, `set`, `release`, `release?count=N` or `reset`."""
        return self._control.post(action, json=options).json()

    def close(self) -> None:
        self._control.close()
        self.process.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
