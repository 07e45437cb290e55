"""Chooses what to show for a question: whole sections and blocks where they fit, and no weak matches."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from . import tuning
from .question import Question
from .rank import Ranking, rank
from .sections import ARTICLE_LEVEL, Document, Section
from .split import INTRODUCES_NEXT, Passage, split


class Excerpt(NamedTuple):
    start: int
    end: int
    headings: list[str]  # Those above it, outermost first.
    is_cut: bool  # Its block or article, or the section that was asked for, goes on after it.


@dataclass
class Excerpts:
    shown: list[Excerpt]  # In page order.
    left_out: list[int]  # The offsets of the good matches that did not fit, best first.
    absent: list[str]  # The question's versions, flags and codes that the page does not contain.


class Overhead(NamedTuple):
    """The characters that the renderer adds to an excerpt."""

    label: Callable[[int, list[str]], int]  # It gets the excerpt's offset and headings.
    cut_mark: int


def choose_excerpts(
    document: Document, question: Question, max_chars: int, overhead: Overhead, offset: int = 0
) -> Excerpts:
    passages = split(document, max(max_chars - 160, max_chars // 3, 1), offset)
    if not passages:
        return Excerpts([], [], [])
    ranking = rank(document, passages, question)
    selection = _Selection(document, passages, max_chars, overhead)
    if not ranking.order:
        return Excerpts([], [], ranking.absent)
    best = ranking.order[0]
    selection.asked_for = _named_section(ranking, document.sections[passages[best].section])
    weakest = tuning.GOOD * ranking.scores[best] if selection.asked_for or ranking.has_identifier else 0
    candidates = [index for index in ranking.order if ranking.scores[index] >= weakest]

    # First a little for every flag that was asked about, so that the long ones cannot crowd out the others.
    for index in ranking.definitions:
        selection.add(range(index, index + 1))
    misses, most_misses = 0, max_chars // tuning.CHARS_FOR_EACH_MISS + 1
    for index in candidates:
        if not any(map(selection.add, _units(selection, ranking, index))):
            misses += 1
        if misses == most_misses:
            break

    left_out: dict[int, int] = {}
    good = (index for index in candidates if ranking.scores[index] >= tuning.GOOD * ranking.scores[best])
    for index in chain(ranking.definitions, good):
        if index in ranking.matching and index not in selection.chosen:
            left_out.setdefault(passages[index].block, passages[index].start)
    return Excerpts(list(selection.excerpts()), list(left_out.values()), ranking.absent)


def _units(selection: "_Selection", ranking: Ranking, index: int) -> Iterator[range]:
    """The ranges of passages that could be shown for this one, in order of preference."""
    document, passage, max_chars = selection.document, selection.passages[index], selection.max_chars
    is_best, is_strong = (
        index == ranking.order[0],
        ranking.scores[index] >= tuning.STRONG * ranking.scores[ranking.order[0]],
    )
    grade = 0 if is_best else 1 if is_strong else 2
    section = document.sections[passage.section]

    if is_strong and (named := _named_section(ranking, section)):
        yield selection.between(named.start, named.end)
        if is_best and passage.end - named.start < (size := int(tuning.NAMED_SECTION_START * max_chars)):
            yield selection.between(named.start, named.start + size)
    if section.level == ARTICLE_LEVEL:
        yield selection.between(section.start, section.end)
    for end in (section.end, section.own_end):
        if end - section.start <= tuning.SECTION_SHARES[grade] * max_chars:
            yield selection.between(section.start, end)
    block = selection.block_of(index)
    has_lines = "\n" in document.text[max(passage.start, section.body_start) : passage.end].strip()
    if selection.length(block) <= (tuning.LIST_SHARES if has_lines else tuning.PARAGRAPH_SHARES)[grade] * max_chars:
        yield block
    if document.text[passage.start : passage.end].rstrip().endswith(INTRODUCES_NEXT):
        yield range(index, min(index + 2, len(selection.passages)))
    yield range(index, index + 1)


def _named_section(ranking: Ranking, inner: Section) -> Section | None:
    """The section around that one whose headings cover most of the question, if they cover enough."""
    named = [
        (share, section)
        for section in inner.path()
        if (share := ranking.named_sections.get(section, 0)) >= tuning.NAMED
    ]
    return max(named, key=lambda pair: pair[0])[1] if named else None


class _Selection:
    """The chosen passages, and the room that is left. Neighbours are shown as one excerpt, with one label."""

    def __init__(self, document: Document, passages: list[Passage], max_chars: int, overhead: Overhead) -> None:
        self.document = document
        self.passages = passages
        self.max_chars = max_chars
        self.chosen: set[int] = set()
        self.asked_for: Section | None = None  # The section that the question names.
        self._overhead = overhead
        self._room = max_chars

    def between(self, start: int, end: int) -> range:
        first = bisect_left(self.passages, start, key=attrgetter("start"))
        return range(first, bisect_right(self.passages, end, key=attrgetter("end")))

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
                self.passages[first].start, self.passages[last].end, self._headings(first), self._is_cut(last)
            )

    def _label_cost(self, index: int) -> int:
        return self._overhead.label(self.passages[index].start, self._headings(index))

    def _end_cost(self, index: int) -> int:
        return self._overhead.cut_mark if self._is_cut(index) else 0

    def _headings(self, index: int) -> list[str]:
        """The page's own title is given only if there is no other, and a heading that the passage starts with never."""
        passage = self.passages[index]
        path = self.document.sections[passage.section].path()
        above = [section for section in path if section.title and section.start < passage.start]
        inner = [section for section in above if not section.is_whole_page]
        return [section.title for section in inner or above[-1:]]

    def _is_cut(self, index: int) -> bool:
        passage = self.passages[index]
        if index + 1 == len(self.passages):
            return False
        following = self.passages[index + 1]
        if following.section == passage.section and self.document.sections[passage.section].level == ARTICLE_LEVEL:
            return True
        if self.asked_for and self.asked_for.start < passage.end < self.asked_for.end:
            return True
        return following.block == passage.block and following.table_header != index
