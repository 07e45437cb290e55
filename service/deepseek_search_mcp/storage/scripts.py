"""Runs Lua scripts by their hash, and loads them when Redis does not have them."""

import hashlib
from typing import Any

from redis.exceptions import NoScriptError

from .connection import PipelinedConnection


class Script:
    def __init__(self, source: str) -> None:
        self._source = source
        self._sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()

    async def run(self, connection: PipelinedConnection, key: str, *arguments: str | bytes | int) -> Any:
        try:
            return await connection.call("EVALSHA", self._sha, 1, key, *arguments)
        except NoScriptError:
            return await connection.call("EVAL", self._source, 1, key, *arguments)
