"""Finds the entries that define a name or a flag: in a list of terms, a table, a list or under a heading."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from .code import is_code
from .identifiers import IDENTIFIER, Identifier
from .sections import Document, Section

_LONGEST_TERM, _MOST_ALIASES, _MOST_ENTRIES, _LONGEST_TABLE = 400, 20, 40, 20_000
_MOST_EXAMINED, _MOST_PARAGRAPHS = 3000, 3000  # They bound the work for one question.
_LINE = re.compile(r"(?m)^[ \t]*+(\S.*)")
_BRACKETED = re.compile(r"\(.*\)|<[^<>]*>|\[.*\]|`[^`]*`|\*[^*]+\*|(?:->|→).*|[=:]\S+")
_PLAIN_WORD = re.compile(r"(?<![\w.:-])(?:[A-Z]?[a-z]+|[^\x00-\x7f\W])(?![\w.:-])")
_NO_TERM = re.compile(r"[$#%>|]|[-*+•] |: |.*(?:[;{。]|(?<!\.)\.| \w+:)\s*$")
_DESCRIPTION_MARK = re.compile(r"\n[ \t]*: +\S|\n {4,}\n")  # How converters from HTML start a term's description.
_BEFORE_INLINE = re.compile(r"\s*(?P<mark>[-*+•] +|\| *)?[`*\\]*(?:-[\w-]+(?:[ =]\S+)?[`*]*[,/] ?[`*]*|[\w.:]+[.:])*")
_AFTER_INLINE = re.compile(
    r"(?:[ =]?[^\s`*:|]+)?[`*]*(?:, ?\S+)*(?: ?\([^\n]{0,200}?\))?[`*]*(?:[:：]| [-–—→] |  | ?\|)\s*\S"
)
_TABLE_HEADER = re.compile(r"(?m)^.*\|.*\n[|: ]*-[-|: ]*\n")
_DECORATION = " \t`*\\"
_ADMONITION = re.compile(r"(?i)(?:note|tip|warning|caution|important|注意|提示|警告)[:：]?")
_MOST_ADMONITIONS = 5


class Entry(NamedTuple):
    start: int
    end: int
    table_header: tuple[int, int] | None = None


class _Sign(IntEnum):
    """How plainly a line is a term with a description below it."""

    ALONE = 1  # It is short, and prose follows.
    MARKED = 2  # Its description is indented or marked.


def find_entries(document: Document, name: Identifier, positions: Iterable[int], share: int = 1) -> list[Entry]:
    """The plainest come first. `positions` are the name's. One of `share` names gets that share of the work."""
    text, budget = document.text, iter(range(_MOST_PARAGRAPHS // share))
    found: dict[_Sign | None, list[Entry]] = {_Sign.MARKED: [], _Sign.ALONE: [], None: []}
    covered = 0
    for position in islice(positions, _MOST_EXAMINED // share):
        start = text.rfind("\n", max(0, position - _LONGEST_TERM // 2), position) + 1
        if position < covered or (not start and position > _LONGEST_TERM // 2):
            continue
        section, line = document.section_at(position), _line_at(text, start)
        if position < section.body_start:
            if not section.is_whole_page and _is_term(section.title.lstrip("0123456789. ")):
                found[_Sign.MARKED].append(Entry(section.start, covered := section.end))
        elif _is_subject(line, position - start) and (term := _term_at(text, start)):
            sign, body = term
            end = _entry_end(text, start, body, _end_with_admonitions(document, section), sign, name, budget)
            found[sign].append(Entry(_first_alias(text, start, section.body_start), end))
            covered = end if sign is _Sign.MARKED else body
        elif entry := _inline_entry(text, start, position, section.own_end):
            found[None].append(entry)
            covered = entry.end
        if sum(map(len, found.values())) > _MOST_ENTRIES // share:
            break
    return (found[_Sign.MARKED] or found[_Sign.ALONE]) + found[None]


def _end_with_admonitions(document: Document, section: Section) -> int:
    """A heading such as "Note" or "Warning" is a part of the entry above it."""
    for _ in range(_MOST_ADMONITIONS):
        following = document.section_at(section.own_end)
        if not _ADMONITION.fullmatch(following.title):
            break
        section = following
    return section.own_end


def _line_at(text: str, start: int) -> str:
    return text[start : start + _LONGEST_TERM + 1].partition("\n")[0]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_term(line: str) -> bool:
    """Apart from its signature, it has a few words at most, and it is no sentence or statement."""
    line = line.strip()
    return len(line) < _LONGEST_TERM and not _NO_TERM.match(line) and len(_plain_words(line)) <= 3


def _plain_words(line: str) -> list[str]:
    return _PLAIN_WORD.findall(_BRACKETED.sub(" ", line))


def _is_subject(line: str, column: int) -> bool:
    """It is not a parameter or the return type of something else."""
    before, (name, bracket, _) = line[:column], line[column:].partition("(")
    is_inside = sum(map(before.count, "(<[{")) > sum(map(before.count, ")>]}"))
    is_last = len(name.replace("`", "").partition("=")[0].split()) == 1
    return not is_inside and (is_last or name.startswith("-") or not (bracket or "¶" in name))


def _term_at(text: str, start: int) -> tuple[_Sign, int] | None:
    """If a term or a run of aliases starts at that line: its sign, and where its description starts."""
    for _ in range(_MOST_ALIASES):
        line = _line_at(text, start)
        end = start + len(line)
        if not (following := _LINE.search(text, end + 1, end + _LONGEST_TERM)):
            return None
        has_anchor = line.rstrip().endswith("¶")
        if line.lstrip().startswith(("#", ": ")) or not (has_anchor or _is_term(line) or _is_described(text, end)):
            return None
        is_further_in, is_prose = _indent(following[0]) > _indent(line), _is_prose(following[1])
        if _is_described(text, end) or (has_anchor and not following[1].endswith("¶")) or (is_further_in and is_prose):
            return _Sign.MARKED, following.start()
        if not has_anchor and not _is_alias(following[1], line):
            is_alone = is_prose and _indent(following[0]) == _indent(line) and " = " not in line.partition("(")[0]
            return (_Sign.ALONE, following.start()) if is_alone or (is_prose and line.startswith("`")) else None
        start = following.start()
    return None


def _is_described(text: str, line_end: int) -> bool:
    return _DESCRIPTION_MARK.match(text, line_end) is not None


def _is_prose(line: str) -> bool:
    words = len(_plain_words(line))
    return not line.startswith(("#", "[", "(")) and (words > 3 or (words > 0 and not is_code(line)))


def _is_alias(line: str, other: str) -> bool:
    line, other = line.strip(_DECORATION), other.strip(_DECORATION)
    return _is_term(line) and (line[:1] == "-" if other[:1] == "-" else bool(IDENTIFIER.search(line)))


def _first_alias(text: str, start: int, earliest: int) -> int:
    for _ in range(_MOST_ALIASES):
        above = text[max(earliest, start - _LONGEST_TERM) : start]
        line = above.rstrip().rpartition("\n")[2]
        own = _line_at(text, start)
        if not line or _indent(line) != _indent(own) or not _is_alias(line, own):
            break
        start -= len(above) - above.rindex(line)
    return start


def _entry_end(
    text: str, start: int, body: int, limit: int, sign: _Sign, name: Identifier, budget: Iterator[int]
) -> int:
    """Where its indentation ends or, if it has none, where the next term of its kind starts."""
    term, first = _line_at(text, start), _line_at(text, body)
    if _indent(first) > _indent(term) or first.lstrip().startswith(": "):
        end = re.compile(rf"(?m)^[ \t]{{0,{_indent(term)}}}(?!: )\S").search(text, body + len(first), limit)
        return end.start() if end else limit
    for line, _ in zip(_LINE.finditer(text, body + len(first), limit), budget, strict=False):
        before = text[line.start() - 8 : line.start()]
        is_new_paragraph = before[-2:].isspace() and not before.rstrip().endswith(":")
        if is_new_paragraph and _is_sibling(line[1][:_LONGEST_TERM], term, name):
            other = _term_at(text, line.start())
            if other and other[0] >= sign:
                return line.start()
    return limit


def _is_sibling(line: str, term: str, name: Identifier) -> bool:
    """A term of another form is a part of the entry: a value of a setting, a parameter or a member of a class."""
    if name.kind == "flag":
        return line.lstrip(_DECORATION).startswith("-")
    if "." in term.partition("(")[0].strip(". ") and "." not in line.partition("(")[0]:
        return False
    return next((mark in line for mark in "¶(" if mark in term), any(mark in line for mark in "(_."))


def _inline_entry(text: str, start: int, position: int, limit: int) -> Entry | None:
    """A table row, a list item or a line of a program's help that has the name first and then its description."""
    line = _line_at(text, start)
    before = _BEFORE_INLINE.fullmatch(text, start, position)
    if not before or not _AFTER_INLINE.match(line, position - start):
        return None
    end = re.compile(rf"(?m)^[ \t]{{0,{_indent(line)}}}\S").search(text, start + len(line), limit)
    entry = Entry(start, end.start() if end else limit)
    if "|" in line:
        table = max(text.rfind("\n\n", max(0, start - _LONGEST_TABLE), start), start - _LONGEST_TABLE, 0)
        header = _TABLE_HEADER.search(text, table, min(start, table + 2 * _LONGEST_TERM))
        return entry._replace(table_header=header.span() if header else None)
    is_own_paragraph = before["mark"] or text.startswith("-", position) or text[max(0, start - 2) : start].isspace()
    return entry if is_own_paragraph and len(_plain_words(line)) > 1 else None
