"""Reads a request's body within its limits of size and time."""

import asyncio

from starlette.types import Receive

from ..core.outcomes import Outcome, ServiceError

BODY_SECONDS = 10


async def read_body(receive: Receive, declared_length: str, limit: int) -> bytes:
    if declared_length.isdecimal() and int(declared_length) > limit:
        raise ServiceError(Outcome.BODY_TOO_LARGE)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while True:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ServiceError(Outcome.HUNG_UP)
                body += message.get("body", b"")
                if len(body) > limit:
                    raise ServiceError(Outcome.BODY_TOO_LARGE)
                if not message.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        raise ServiceError(Outcome.BODY_TIMEOUT) from None
