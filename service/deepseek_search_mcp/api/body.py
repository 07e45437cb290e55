"""Reads the body of a POST, within limits on its size, its depth and the time that it takes to arrive."""

import asyncio
import json

from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from .request import HttpRequest

BODY_SECONDS = 10
MAX_DEPTH = 32


async def read_json_body(request: HttpRequest, max_bytes: int) -> object:
    if request.method != "POST":
        raise ServiceError(Outcome.BAD_METHOD)
    body = await read_body(request, max_bytes)
    if request.media_type != "application/json":
        raise ServiceError(Outcome.BAD_CONTENT_TYPE)
    try:
        document = json.loads(body.decode(), parse_constant=int)  # `int` refuses NaN and Infinity.
    except (ValueError, RecursionError):
        raise ServiceError(Outcome.BAD_JSON) from None
    if body.count(b"{") + body.count(b"[") > MAX_DEPTH and _deeper_than(document, MAX_DEPTH):
        raise ServiceError(Outcome.BAD_JSON)
    return document


async def read_body(request: HttpRequest, max_bytes: int) -> bytearray:
    declared_length = request.headers.get("content-length", "")
    if declared_length.isdecimal() and int(declared_length) > max_bytes:
        raise ServiceError(Outcome.BODY_TOO_LARGE)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while True:
                message = await request.receive()
                if message["type"] == "http.disconnect":
                    raise ServiceError(Outcome.HUNG_UP)
                body += message.get("body", b"")
                if len(body) > max_bytes:
                    raise ServiceError(Outcome.BODY_TOO_LARGE)
                if not message.get("more_body"):
                    return body
    except TimeoutError:
        raise ServiceError(Outcome.BODY_TIMEOUT) from None


def _deeper_than(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_deeper_than(child, depth - 1) for child in children)
