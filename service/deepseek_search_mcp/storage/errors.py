"""How a Redis command can fail.

RedisUnavailable          No usable reply came. The command may or may not have run.
    RedisTimeout          Redis was silent for too long.
    RedisAccessDenied     Redis refused the password, or an ACL refused the command.
"""

from redis import exceptions


class RedisUnavailable(Exception):
    def __init__(self, kind: str) -> None:
        """`kind` is the name of the underlying error's class. Its message is dropped: it can quote the command."""
        super().__init__(kind)
        self.kind = kind


class RedisTimeout(RedisUnavailable):
    pass


class RedisAccessDenied(RedisUnavailable):
    pass


def translate(error: BaseException) -> RedisUnavailable:
    kind = type(error).__name__
    if isinstance(error, TimeoutError | exceptions.TimeoutError):
        return RedisTimeout(kind)
    if isinstance(error, exceptions.AuthenticationError | exceptions.NoPermissionError):
        return RedisAccessDenied(kind)
    return RedisUnavailable(kind)
