"""What a check has to say."""

from typing import NamedTuple


class Finding(NamedTuple):
    level: str
    text: str


def ok(text: str) -> Finding:
    return Finding("ok", text)


def note(text: str) -> Finding:
    """Worth knowing, but no fault."""
    return Finding("note", text)


def fault(text: str) -> Finding:
    return Finding("FAULT", text)
