"""Ranges of versions in a question, and the releases of a change log that lie in them."""

import re
from typing import NamedTuple

from .sections import Document, Section

_NUMBER = re.compile(r"(?<![\d.])\d{1,9}(?:\.\d{1,9}){1,5}")
_SECTION_NUMBER = re.compile(r"^(?:[A-Z]\.)?[\d.]+\.\s")  # As in "E.2. Release 15.1".
_END = rf"({_NUMBER.pattern})(?:\.[x*])?"
_VERSION = rf"(?:[A-Za-z][\w-]{{0,30}} ){{0,2}}v?{_END}"  # A product's name may come first.
_RANGES = re.compile(
    rf"(?i)between {_VERSION} and {_VERSION}"
    rf"|v?{_END} ?(?:to|through|until|up to|\.\.+|->|[-–→到至]) ?"
    rf"(?:{_VERSION}|(?:the )?(?:latest|newest|now|today)|最新)"
    rf"|(?:since|after|newer than) {_VERSION}|v?{_END} ?(?:以来|之后|以后|onwards?)"
)


class VersionRange(NamedTuple):
    """Both ends belong to it, and 1.2 as its end includes 1.2.9."""

    first: tuple[int, ...]
    last: tuple[int, ...] | None

    def holds(self, version: tuple[int, ...]) -> bool:
        return self.first <= version and (not self.last or version[: len(self.last)] <= self.last)


def without_range(question: str) -> str:
    return _RANGES.sub(" ", question.replace("`", ""), count=1)


def releases_in_range(document: Document, question: str) -> list[Section]:
    """It is empty unless the question has a range and the page has sections for several releases."""
    if not (found := _RANGES.search(question.replace("`", ""))):
        return []
    first, *last = sorted(_version(number) for number in found.groups() if number)
    wanted, releases = VersionRange(first, last[0] if last else None), dict[Section, tuple[int, ...]]()
    for section in document.sections:
        number = None if section.is_whole_page else _NUMBER.search(_SECTION_NUMBER.sub("", section.title))
        if number and releases.keys().isdisjoint(section.path()):
            releases[section] = _version(number[0])
    return [section for section, version in releases.items() if wanted.holds(version)] if len(releases) > 1 else []


def _version(number: str) -> tuple[int, ...]:
    return tuple(map(int, number.split(".")))
