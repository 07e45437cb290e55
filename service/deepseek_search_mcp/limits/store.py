"""Runs the Lua, on Redis or on the embedded store."""

import hashlib
from collections.abc import Callable
from importlib.resources import files
from typing import Any, Self

from redis.exceptions import NoScriptError

from ..config.settings import Settings
from ..storage.connection import PipelinedConnection, RedisUnavailable, connect

KEY_FORMAT = "v1"
TIMEOUT = 0.7  # so that a stalled Redis refuses a call within a second

# A script is clock.lua, then the shared parts listed here, then its own file.
_PARTS = {
    "window": (),
    "admit": ("slots", "queue", "ledger"),
    "settle": ("slots", "queue", "ledger"),
    "tick": ("slots", "queue", "ledger"),
    "late": ("slots",),
    "saving": ("ledger",),
    "load": (),
}


def _lua(name: str) -> str:
    return (files(__package__) / "lua" / f"{name}.lua").read_text(encoding="utf-8")


class LimitStore:
    def __init__(self, link: PipelinedConnection, prefix: str, clock: str | None = None) -> None:
        """`clock` is Lua that defines `now`, for tests that move time."""
        self.link = link
        self.base = f"{prefix}:{KEY_FORMAT}:{{limits}}:"
        self._scripts = {}
        for name, parts in _PARTS.items():
            source = "\n".join([clock or _lua("clock"), *map(_lua, (*parts, name))])
            self._scripts[name] = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest(), source

    @classmethod
    def open(cls, settings: Settings, on_failure: Callable[[str], None] = lambda kind: None) -> Self:
        if settings.redis_url:
            link = PipelinedConnection(connect(settings.redis_url.get_secret_value()), TIMEOUT, on_failure)
        else:
            from fakeredis import FakeAsyncRedis, FakeServer  # not worth its memory beside a real Redis

            link = PipelinedConnection(
                FakeAsyncRedis(server=FakeServer()), 60, on_failure
            )  # it can be busy, but never down
        return cls(link, settings.redis_prefix)

    async def run(self, script: str, *arguments: str | int) -> Any:
        sha, source = self._scripts[script]
        try:
            return await self.link.call("EVALSHA", sha, 1, self.base, *arguments)
        except NoScriptError:
            return await self.link.call("EVAL", source, 1, self.base, *arguments)

    async def is_ready(self) -> bool:
        """A write, because a full or read-only Redis still answers PING."""
        try:
            await self.link.call("SET", f"{self.base}ready", 1, "PX", 1000)
        except RedisUnavailable:
            return False
        return True
