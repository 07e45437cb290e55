"""What a check has to say."""

from typing import NamedTuple


class Finding(NamedTuple):
    level: str
    text: str


def ok(text: str) -> Finding:
    return Finding("ok", text)


def note(text: str) -> Finding:
    """Worth knowing, but not a problem."""
    return Finding("note", text)


def problem(text: str) -> Finding:
    return Finding("FAULT", text)
