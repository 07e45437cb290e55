"""Splits a page into passages that cover it exactly, in time proportional to its length."""

import re
from dataclasses import dataclass

from .cuts import cut

SIZE = 400
_SHORTEST = 80  # shorter paragraphs and sections join the next
_HEADING = re.compile(r"^#{1,6} +(\S.{0,200})", re.MULTILINE)
_HEADINGS_ONLY = re.compile(r"\s*(?:#{1,6} .*\n\s*)*")
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
_ROW_OR_CODE = re.compile(r" *\||    |\t|.*\|.*\|")


@dataclass(slots=True)
class Passage:
    start: int
    end: int
    paragraph: int  # shared by the passages of one paragraph
    heading: str  # of its section, if it does not begin with it


def split(text: str, longest: int) -> list[Passage]:
    """No passage is over `longest`. A line of code or of a table is cut only if it is over that by itself."""
    passages: list[Passage] = []
    start, paragraph, heading, fenced = 0, 0, "", False
    while start < len(text):
        end = _end(text, start, longest, fenced)
        own = [
            found for found in _HEADING.finditer(text, start, end) if not _fenced_at(text, start, found.start(), fenced)
        ]
        opens_section = bool(own) and not text[start : own[0].start()].strip()
        passages.append(Passage(start, end, paragraph, "" if opens_section else heading))
        heading = own[-1][1] if own else heading
        fenced = _fenced_at(text, start, end, fenced)
        paragraph += text.startswith("\n\n", end - 2) or text.startswith("#", end)
        start = end
    return passages


def _fenced_at(text: str, start: int, place: int, fenced_at_start: bool) -> bool:
    return fenced_at_start ^ (len(_FENCE.findall(text, start, place)) % 2 == 1)


def _end(text: str, start: int, longest: int, fenced: bool) -> int:
    limit = min(start + min(SIZE, longest), len(text))
    headings = _HEADINGS_ONLY.match(text, start, limit)
    body = headings.end() if headings else start  # a heading stays with the text below it
    if body > start:
        limit = min(body + SIZE, start + longest, len(text))
    blank = text.find("\n\n", max(body, start + _SHORTEST), limit)
    for found in _HEADING.finditer(text, max(body + 1, start + _SHORTEST), limit if blank < 0 else blank):
        if not _fenced_at(text, start, found.start(), fenced):
            return found.start()
    if blank >= 0:
        return blank + 2
    end = cut(text, body, limit - body) if limit > body else limit
    if end == len(text) or text[end - 1] == "\n":
        return end
    line = max(start, text.rfind("\n", start, end) + 1)
    line_end = text.find("\n", end, line + longest) + 1 or (len(text) if len(text) - line <= longest else 0)
    whole = line == 0 or text[line - 1] == "\n"
    if line_end and whole and (_fenced_at(text, start, line, fenced) or _ROW_OR_CODE.match(text, line, end)):
        return line_end if line_end - start <= longest else line
    return end
