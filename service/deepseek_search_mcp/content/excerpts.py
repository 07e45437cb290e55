"""Chooses what to show for a question: whole sections and blocks where they fit, and no weak matches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from . import tuning
from .entries import Entry, find_entries
from .fragments import section_titled
from .question import Question
from .rank import Ranking, rank
from .releases import releases_in_range, without_range
from .sections import ARTICLE_LEVEL, Document, Section
from .selection import Excerpt, Overhead, Selection
from .split import INTRODUCES_NEXT, split


@dataclass
class Excerpts:
    shown: list[Excerpt] = field(default_factory=list)  # In page order.
    left_out: list[int] = field(default_factory=list)  # The offsets of the good matches that did not fit, best first.
    absent: list[str] = field(default_factory=list)  # The question's identifiers that the page does not contain.
    is_weak: bool = False


def choose_excerpts(
    document: Document, question: Question, max_chars: int, overhead: Overhead, offset: int = 0, if_weak: int = 0
) -> Excerpts:
    """`if_weak` is the room that must stay free if the match is weak."""
    passages = split(document, max(max_chars - if_weak - 190, max_chars // 3, 1), offset)
    if not passages:
        return Excerpts()
    if releases := [each for each in releases_in_range(document, question.text) if each.end > offset]:
        ranking = rank(document, passages, Question(without_range(question.text)))
        selection = Selection(document, passages, max_chars, overhead)
        return _with_left_out(selection, _choose_releases(selection, ranking, releases), ranking.absent)
    ranking = rank(document, passages, question)
    if not ranking.order:
        return Excerpts(absent=ranking.absent)
    selection = Selection(document, passages, max_chars - if_weak * ranking.is_weak, overhead)
    wanted = _choose_matches(selection, ranking, _named_spans(document, question, ranking, offset))
    return _with_left_out(selection, wanted, ranking.absent, ranking.is_weak)


def _with_left_out(selection: Selection, wanted: Iterable[int], absent: list[str], is_weak: bool = False) -> Excerpts:
    left_out = [selection.passages[index].start for index in dict.fromkeys(wanted) if index not in selection.chosen]
    return Excerpts(list(selection.excerpts()), left_out, absent, is_weak)


def _named_spans(document: Document, question: Question, ranking: Ranking, offset: int) -> list[Entry]:
    """The first entry of each name and flag, or the own text of a section whose title is the whole question."""
    if (section := section_titled(document, question.text)) and section.start >= offset:
        return [Entry(section.start, section.own_end)]
    names = [each for each in ranking.identifiers if each.can_have_entry]
    texts = {kind: name.comparable(document.text) for kind, name in {name.kind: name for name in names}.items()}
    found = (find_entries(document, name, name.positions(texts[name.kind], offset), len(names)) for name in names)
    return [entries[0] for entries in found if entries]


def _choose_releases(selection: Selection, ranking: Ranking, releases: list[Section]) -> list[int]:
    """All of them if they fit, and otherwise what matches best and then the first. Returns what is wanted."""
    units = [selection.covering(release.start, release.end) for release in releases]
    wanted = list(chain(*units))
    selection.asked_for = [(release.start, release.end) for release in releases]
    if sum(map(selection.length, units)) > selection.max_chars * tuning.NAMED_SECTION_START:
        inside = set(wanted)
        topical = [index for index in ranking.order if index in inside and index in ranking.telling]
        wanted = topical + wanted
        _add_until_full(selection, ([range(index, index + 1)] for index in topical))
    _add_until_full(selection, ([unit, *(unit[:size] for size in (8, 4, 2, 1))] for unit in units))
    return wanted


def _choose_matches(selection: Selection, ranking: Ranking, entries: list[Entry]) -> list[int]:
    """Returns the passages that belong in the reply."""
    best, sections = ranking.order[0], selection.document.sections
    asked_for = _named_section(ranking, sections[selection.passages[best].section])
    selection.asked_for = [(each.start, each.end) for each in (*entries, asked_for) if each]
    is_exact, good = asked_for or ranking.identifiers, tuning.GOOD * ranking.scores[best]
    candidates = [index for index in ranking.order if not is_exact or ranking.scores[index] >= good]
    # First a little of every entry, so that the long ones cannot crowd out the others.
    defining = [selection.covering(entry.start, entry.end) for entry in entries]
    for unit in defining:
        selection.add(unit[:1])
    for unit in defining:
        selection.add(unit)
    _add_until_full(selection, (_units(selection, ranking, index) for index in candidates))
    matches = (index for index in candidates if index in ranking.matching and ranking.scores[index] >= good)
    others = () if ranking.identifiers else (index for index in ranking.order if index in ranking.telling)
    return [*(unit[0] for unit in defining if unit), *matches, *others]


def _add_until_full(selection: Selection, choices: Iterable[Iterable[range]]) -> None:
    """Of each choice, it adds the first unit that fits."""
    misses = selection.max_chars // tuning.CHARS_FOR_EACH_MISS + 1
    for units in choices:
        misses -= not any(map(selection.add, units))
        if not misses:
            break


def _units(selection: Selection, ranking: Ranking, index: int) -> Iterator[range]:
    """The ranges of passages that could be shown for this one, in order of preference."""
    document, passage, max_chars = selection.document, selection.passages[index], selection.max_chars
    is_best, is_strong = (
        index == ranking.order[0],
        ranking.scores[index] >= tuning.STRONG * ranking.scores[ranking.order[0]],
    )
    grade = 0 if is_best else 1 if is_strong else 2
    section = document.sections[passage.section]

    if is_strong and (named := _named_section(ranking, section)) and (is_best or not ranking.is_by_section):
        yield selection.between(named.start, named.end)
        if is_best and passage.end - named.start < (size := int(tuning.NAMED_SECTION_START * max_chars)):
            yield selection.between(named.start, named.start + size)
    if section.level == ARTICLE_LEVEL:
        yield selection.between(section.start, section.end)
    if ranking.is_by_section and section.own_end - section.start <= tuning.SHORT_SECTION_SHARE * max_chars:
        yield selection.between(section.start, section.own_end)
        if not is_best:
            return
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
