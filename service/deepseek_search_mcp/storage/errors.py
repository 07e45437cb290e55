"""How a Redis command can fail.

RedisUnavailable          No usable reply came. The command may or may not have run.
    RedisTimeout          Redis was silent for too long.
    RedisRefused          Redis answered with an error.
        RedisAccessDenied     It refused the password, or an ACL refused the command.
            SentinelAccessDenied  The same from Sentinel, when it was asked for the primary.
"""

import re

from redis import exceptions
from redis.asyncio.sentinel import MasterNotFoundError

# What Redis 7.0, and later versions, answer when an ACL refuses a command inside a script.
_ACL_IN_SCRIPT = re.compile("The user executing the script can't|ACL failure")


class RedisUnavailable(Exception):
    def __init__(self, kind: str) -> None:
        """`kind` is the name of the underlying error's class. Its message is dropped: it can quote the command."""
        super().__init__(kind)
        self.kind = kind


class RedisTimeout(RedisUnavailable):
    pass


class RedisRefused(RedisUnavailable):
    pass


class RedisAccessDenied(RedisRefused):
    pass


class SentinelAccessDenied(RedisAccessDenied):
    pass


def translate(error: BaseException) -> RedisUnavailable:
    kind = type(error).__name__
    if isinstance(error, TimeoutError | exceptions.TimeoutError):
        return RedisTimeout(kind)
    # redis-py keeps the Sentinels' own errors only as text.
    if isinstance(error, MasterNotFoundError) and (
        cause := re.search("AuthenticationError|NoPermissionError", str(error))
    ):
        return SentinelAccessDenied(f"Sentinel{cause[0]}")
    if isinstance(error, exceptions.AuthenticationError | exceptions.NoPermissionError):
        return RedisAccessDenied(kind)
    if isinstance(error, exceptions.ResponseError):
        return RedisAccessDenied(kind) if _ACL_IN_SCRIPT.search(str(error)) else RedisRefused(kind)
    return RedisUnavailable(kind)
