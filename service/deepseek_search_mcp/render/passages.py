"""The parts of a page that answer a question, with their headings and with what was cut, left out or not found."""

from functools import partial
from typing import NamedTuple

from ..content.clean import one_line
from ..content.excerpts import choose_excerpts
from ..content.find import exact_text
from ..content.question import Question
from ..content.sections import Document
from ..content.selection import Overhead
from .entries import render_entries
from .labels import cut_mark, label, show
from .matches import render_matches
from .outline import render_outline

_ABSENT_CHARS = 60
_OUTLINE_SHARE = 0.1  # Of a reply with a weak match.
_WEAK = "[The match is weak: the page lacks key words of the question.]\n\n"


class Answer(NamedTuple):
    not_found: str = ""  # A line, if the page lacks a name or a quoted text.
    parts: str = ""  # It is empty if nothing matches.


def render_answer(document: Document, question: str, max_chars: int, offset: int = 0, whole: str = "") -> Answer:
    """`whole` is the rest of the page. It is the answer if it fits."""
    exact = exact_text(question)
    if exact and (matches := render_matches(document, exact, max_chars, offset)):
        return Answer(parts=matches)
    asked, absent = Question(exact or question), [f'"{exact}"'] if exact else []
    if whole and len(whole) <= max_chars:
        terms = asked.find_terms([whole, one_line(document.title, 300)]) if asked.identifiers else []
        not_found = _not_found(absent or [term.name for term in terms if term.identifier and not term.counts], offset)
        if len(not_found + whole) <= max_chars:
            return Answer(not_found, whole)
    if not exact and asked.only_name and (entries := render_entries(document, asked.only_name, max_chars, offset)):
        return Answer(parts=entries)
    return _render_passages(document, asked, absent, max_chars, offset)


def _render_passages(document: Document, question: Question, absent: list[str], max_chars: int, offset: int) -> Answer:
    total, labelled = len(document.text), partial(label, document, max_chars)
    overhead = Overhead(lambda start, begins_at: len(labelled(start, begins_at)) + 2, len(cut_mark(total)))
    longest_notes = _not_found(absent or [each.text for each in question.identifiers], offset)
    room = max_chars - len(longest_notes) - len(_ending(total, total, total))
    outline_chars = int(_OUTLINE_SHARE * room)
    excerpts = choose_excerpts(document, question, room, overhead, offset, len(_WEAK) + outline_chars + 1)
    not_found = _not_found(absent or excerpts.absent, offset)
    if not excerpts.shown:
        return Answer(not_found)
    parts = "".join(show(document, max_chars, excerpt) for excerpt in excerpts.shown)
    if excerpts.is_weak:
        parts = _WEAK + parts + render_outline(document, outline_chars)
    return Answer(not_found, parts + _ending(total, len(excerpts.left_out), next(iter(excerpts.left_out), 0)))


def _not_found(absent: list[str], offset: int) -> str:
    names, where = one_line(", ".join(absent), _ABSENT_CHARS), ", from that offset on" * bool(offset)
    return f"[Not found: {names}{where}.]\n\n" if absent else ""


def _ending(total: int, left_out: int, best_left_out: int) -> str:
    ending = f"These passages best match the question. The page has {total} characters."
    if left_out:
        matches = "match" if left_out == 1 else "matches"
        ending += f" {left_out} more {matches} did not fit; the best is at offset={best_left_out}."
    return f"[{ending}]"
