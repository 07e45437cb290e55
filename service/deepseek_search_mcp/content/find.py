"""Finds a quoted text in a page, in any letter case and spacing, in linear time."""

import re
from collections.abc import Iterator

from .words import UNSPACED

_QUOTED = re.compile(r'(?s)["“](?!["“”]*$)(?![^"“”]+["”]\s.*["“][^"“”]+["”]$)(.*\S.*)["”]')  # Not: "a" or "b"
_NOT_IN_A_WORD = re.compile(rf"[^\w ]|[{UNSPACED}]")
_ALIKE = dict(zip("\n\t\xa0\u3000ς’‘“”", "    σ''\"\"", strict=True))
_NOT_SPACE = re.compile("[^ ]")


def exact_text(question: str) -> str | None:
    """What a question in double quotes asks for."""
    quoted = _QUOTED.fullmatch(question.strip()) if len(question) < 1000 else None
    return quoted[1].strip() if quoted else None


class Matches:
    """A space counts only between two words, where any run of it is one. Markdown's marks for code and bold do not."""

    def __init__(self, text: str, wanted: str, offset: int = 0) -> None:
        wanted = _folded(wanted)
        marks = re.escape("".join(set(_NOT_IN_A_WORD.findall(wanted))))
        needless_spaces = re.compile(rf" (?:(?<=[ {marks}] ) *+| *+(?=[{marks}]))" if marks else " (?<=  ) *+")
        self._offset = offset
        self._text = bare = _folded(text[offset:])
        for mark in (mark for mark in ("`", "**") if mark[0] not in wanted):
            self._text, bare = self._text.replace(mark, " " * len(mark)), bare.replace(mark, "")
        self._squeezed = needless_spaces.sub("", bare)
        self._needle = needless_spaces.sub("", wanted)
        self.count = self._squeezed.count(self._needle)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """The start and end of each in the page."""
        squeezed, needle = self._squeezed, self._needle
        place = end = 0  # The same point, in the squeezed text and in the real one.
        while (found := squeezed.find(needle, place)) >= 0:
            start = self._after(end, found - place - squeezed.count(" ", place, found) + 1) - 1
            place, end = found + len(needle), self._after(start, len(needle) - needle.count(" "))
            yield self._offset + start, self._offset + end

    def _after(self, position: int, characters: int) -> int:
        """The position after that many characters other than spaces."""
        while characters and (following := _NOT_SPACE.search(self._text, position)):
            position = following.start() + characters
            characters = self._text.count(" ", following.start(), position)
        return position


def _folded(text: str) -> str:
    """Every character keeps its offset."""
    text = text.replace("İ", "i").lower()
    for character, plain in _ALIKE.items():
        text = text.replace(character, plain)
    return text
