"""The passages that are chosen for a reply, what they cost, and where they are cut."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from .code import CODE_START
from .sections import ARTICLE_LEVEL, Document
from .split import Passage, starts_item

_CODE_PARAGRAPH = re.compile(rf"\n\n(?:{CODE_START.pattern})")
_NEARBY_CHARS = 3000  # Code that is this near, in the same section, may be a part of the same instructions.


class Excerpt(NamedTuple):
    start: int
    end: int
    is_cut: bool = False  # Its list, code, article or entry, or the section that was asked for, goes on after it.
    begins_at: int | None = None  # Where its list or code, or its section with code, begins, if that is not shown.


class Overhead(NamedTuple):
    """The characters that the renderer adds to an excerpt."""

    label: Callable[[int, int | None], int]  # It gets the excerpt's `start` and `begins_at`.
    cut_mark: int


class Selection:
    """Neighbours are shown as one excerpt, with one label."""

    def __init__(self, document: Document, passages: list[Passage], max_chars: int, overhead: Overhead) -> None:
        self.document = document
        self.passages = passages
        self.max_chars = max_chars
        self.chosen: set[int] = set()
        self.asked_for: list[tuple[int, int]] = []  # The spans that the question names. Set it before any `add`.
        self._overhead = overhead
        self._room = max_chars

    def between(self, start: int, end: int) -> range:
        first = bisect_left(self.passages, start, key=attrgetter("start"))
        return range(first, bisect_right(self.passages, end, key=attrgetter("end")))

    def covering(self, start: int, end: int) -> range:
        first = bisect_right(self.passages, start, key=attrgetter("end"))
        return range(first, bisect_left(self.passages, end, key=attrgetter("start")))

    def block_of(self, index: int) -> range:
        block, key = self.passages[index].block, attrgetter("block")
        return range(bisect_left(self.passages, block, key=key), bisect_right(self.passages, block, key=key))

    def length(self, unit: range) -> int:
        return self.passages[unit[-1]].end - self.passages[unit[0]].start

    def add(self, unit: range) -> bool:
        """Adds all of the passages, with their table's header, or none of them if they do not fit."""
        if not unit or self.length(unit) > self.max_chars:
            return False
        header = self.passages[unit[0]].table_header
        wanted = set(unit)
        if header is not None and self.length(range(header, header + 1)) < self.max_chars / 2:
            wanted.add(header)
        new = wanted - self.chosen
        cost = sum(self.passages[index].end - self.passages[index].start for index in new)
        for index in new:
            if index - 1 not in new:
                cost += -self._end_cost(index - 1) if index - 1 in self.chosen else self._label_cost(index)
            if index + 1 not in new:
                cost += -self._label_cost(index + 1) if index + 1 in self.chosen else self._end_cost(index)
        if cost > self._room:
            return False
        self.chosen |= new
        self._room -= cost
        return True

    def excerpts(self) -> Iterator[Excerpt]:
        firsts = sorted(index for index in self.chosen if index - 1 not in self.chosen)
        lasts = sorted(index for index in self.chosen if index + 1 not in self.chosen)
        for first, last in zip(firsts, lasts, strict=True):
            yield Excerpt(
                self.passages[first].start, self.passages[last].end, self._is_cut(last), self._begins_at(first)
            )

    def _label_cost(self, index: int) -> int:
        return self._overhead.label(self.passages[index].start, self._begins_at(index))

    def _end_cost(self, index: int) -> int:
        return self._overhead.cut_mark if self._is_cut(index) else 0

    def _begins_at(self, index: int) -> int | None:
        passage, text = self.passages[index], self.document.text
        section, block_start = self.document.sections[passage.section], self.passages[self.block_of(index)[0]].start
        if passage.start == section.start or passage.table_header is not None:
            return None
        if passage.start - section.start < _NEARBY_CHARS and _CODE_PARAGRAPH.search(text, section.start, passage.start):
            return section.start
        return block_start if block_start < passage.start and text[passage.start - 1] == "\n" else None

    def _is_cut(self, index: int) -> bool:
        if index + 1 == len(self.passages):
            return False
        passage, following, text = self.passages[index], self.passages[index + 1], self.document.text
        if any(start < passage.end < end for start, end in self.asked_for):
            return True
        if following.section != passage.section or following.table_header == index:
            return False
        section = self.document.sections[passage.section]
        nearby = min(section.own_end, passage.end + _NEARBY_CHARS)
        return (
            following.block == passage.block
            or section.level == ARTICLE_LEVEL
            or starts_item(text, following.start)
            or _CODE_PARAGRAPH.search(text, passage.end - 2, nearby) is not None
        )
