"""The passages of a page that answer a question, with their headings and with what was cut or left out."""

from functools import partial

from ..content.clean import one_line
from ..content.excerpts import Excerpt, Overhead, choose_excerpts
from ..content.question import Question
from ..content.sections import Document

_HEADING_CHARS = 60
_MOST_HEADINGS = 4
_ABSENT_CHARS = 60


def render_passages(document: Document, question: Question, max_chars: int, offset: int = 0) -> str:
    """Returns "" if nothing matches."""
    text = document.text
    label = partial(_label, max_chars=max_chars // 6)
    overhead = Overhead(lambda start, headings: len(label(start, headings)) + 2, len(_cut_mark(len(text))))
    longest_notes = _not_found([each.text for each in question.identifiers]) + _ending(len(text), len(text), len(text))
    excerpts = choose_excerpts(document, question, max_chars - len(longest_notes), overhead, offset)
    if not excerpts.shown:
        return ""

    def show(excerpt: Excerpt) -> str:
        body = text[excerpt.start : excerpt.end].rstrip()
        return f"{label(excerpt.start, excerpt.headings)}{body}{_cut_mark(excerpt.end) if excerpt.is_cut else ''}\n\n"

    ending = _ending(len(text), len(excerpts.left_out), next(iter(excerpts.left_out), 0))
    return _not_found(excerpts.absent) + "".join(map(show, excerpts.shown)) + ending


def _label(start: int, headings: list[str], max_chars: int) -> str:
    """If the path is too long, its outer headings are left out."""
    titles = [one_line(title, _HEADING_CHARS) for title in headings[-_MOST_HEADINGS:]]
    while len(titles) > 1 and len(" > ".join(titles)) > max_chars:
        del titles[0]
    return f"[offset={start}] In: {' > '.join(titles)[:max_chars]}\n" if titles else f"[offset={start}]\n"


def _cut_mark(end: int) -> str:
    return f"\n[Continues at offset={end}]"


def _not_found(absent: list[str]) -> str:
    return f"[Not found: {one_line(', '.join(absent), _ABSENT_CHARS)}. Only other words match.]\n\n" if absent else ""


def _ending(total: int, left_out: int, best_left_out: int) -> str:
    ending = f"These passages best match the question. The page has {total} characters."
    if left_out:
        matches = "match" if left_out == 1 else "matches"
        ending += f" {left_out} more {matches} did not fit; the best is at offset={best_left_out}."
    return f"[{ending}]"
