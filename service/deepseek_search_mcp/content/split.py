"""Splits a page into blocks, such as paragraphs, lists and tables, and those into passages. It takes linear time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from . import tuning
from .cuts import cut
from .sections import Document, Section

_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n)++")
_LINE_START = re.compile(r"([ \t]*)([-*+•]\)? |\d+[.)、] ?|[（(][一二三四五六七八九十\w]{1,3}[)）])?")
_TABLE_RULE = re.compile(r"\n(?=[^\n]*\|) {0,3}+\|?+ *+:?-++:?+ *+(?:\| *+:?-++:?+ *+)*+\|?+ *+\n")
_SENTENCE_END = (
    r"[.!?][\"')”’]? (?=[^a-z\d(\[,])|[。！？][”」』）]?"  # Not the full stop in "et al. 2020" or "e.g. this".
)
_BREAK = re.compile(rf"\n+|{_SENTENCE_END}")
_LAST_BREAK = re.compile(rf"(?s).*\n\n|.*\n(?! )|.*(?:{_SENTENCE_END})|.*\n")
_ITEM_ROW_OR_CODE = re.compile(r" *[-*+] | *\||    |\t|.*\|.*\|")
_PROMPT = re.compile(r"[*`]*(?:[$#]|>>>) ")
_MOST_TABLES_IN_A_BLOCK = 20
_MOST_BLOCKS = 7000  # In a very long page, short paragraphs are joined, so that it costs no more than prose.
INTRODUCES_NEXT = ("?", "？", ":", "：")


@dataclass(slots=True)
class Passage:
    start: int
    end: int
    block: int  # The same number for all passages of one block.
    section: int  # An index into the document's sections.
    table_header: int | None = None  # For a table's rows: the index of the passage that holds its header.


def split(document: Document, longest: int, offset: int = 0) -> list[Passage]:
    """The passages cover the page exactly, from `offset` on. None is longer than `longest`."""
    passages: list[Passage] = []
    block = 0
    for index, section in enumerate(document.sections):
        for start, end in _blocks(document, section, max(offset, section.start)):
            if end - start <= min(tuning.PASSAGE_CHARS, longest):
                passages.append(Passage(start, end, block, index))
            else:
                _split_block(document, Passage(start, end, block, index), longest, passages)
            block += 1
    return passages


def _blocks(document: Document, section: Section, start: int) -> Iterator[tuple[int, int]]:
    text, end = document.text, section.own_end
    step = min(len(text) // _MOST_BLOCKS, tuning.PASSAGE_CHARS)
    while start < end:
        body = max(start, section.body_start)  # A heading stays with the text below it.
        stop = min(end, body + max(tuning.SHORTEST_BLOCK, step))
        first_line = body + (body > start and text.startswith("\n", body))
        while blank := _BLANK_LINES.search(text, stop, end):
            stop = blank.end()
            if document.fences and (fence := document.fence_at(stop - 1)):
                stop = min(end, max(stop, fence.end - 1))
            elif stop - start > tuning.LONGEST_JOINED_BLOCK or not _continues(text, first_line, blank):
                break
            else:
                stop = min(end, stop + step * (step > tuning.SHORTEST_BLOCK))
        else:
            stop = end
        yield start, stop
        start = stop


def _continues(text: str, first_line: int, blank: re.Match[str]) -> bool:
    """Whether the paragraph after the blank line belongs to the same block as the text before it."""
    if text.endswith(INTRODUCES_NEXT, 0, blank.start()) or _PROMPT.match(text, blank.end()):
        return True
    following = _LINE_START.match(text, blank.end())
    if not following or not following[0]:
        return False
    first = _LINE_START.match(text, first_line)
    is_indented_further = first is not None and len(following[1]) > len(first[1])
    return is_indented_further or following[2] is not None  # The latter is a list item.


def starts_item(text: str, position: int) -> bool:
    return (start := _LINE_START.match(text, position)) is not None and start[2] is not None


def _split_block(document: Document, block: Passage, longest: int, passages: list[Passage]) -> None:
    text, start, header = document.text, block.start, None

    def add_up_to(end: int) -> None:
        nonlocal start
        while start < end:
            stop = _passage_end(document, start, end, longest)
            passages.append(Passage(start, stop, block.block, block.section, header))
            start = stop

    # A table's header gets a passage of its own, so that it can be shown with any of the rows.
    has_pipe = text.find("|", start, block.end) >= 0
    most_tables = min(_MOST_TABLES_IN_A_BLOCK, (block.end - start) // tuning.PASSAGE_CHARS + 1) if has_pipe else 0
    for rule in islice(_TABLE_RULE.finditer(text, start, block.end), most_tables):
        add_up_to(text.rfind("\n", start, rule.start()) + 1)
        header, first = None, len(passages)
        add_up_to(rule.end())
        header = first
    add_up_to(block.end)


def _passage_end(document: Document, start: int, end: int, longest: int) -> int:
    text, size = document.text, min(tuning.PASSAGE_CHARS, longest)
    if end - start <= size:
        return end
    # The last line end or sentence end in the second half, or else the first one a little further on.
    found = _LAST_BREAK.match(text, start + size // 2, start + size) or _BREAK.search(
        text, start + size, min(end, start + longest, start + 2 * size)
    )
    stop = found.end() if found else cut(text, start, size)
    if text[stop - 1] == "\n":
        return stop
    # A list item, a table row or a line of code is cut only if it is longer than `longest` by itself.
    line_start = max(start, text.rfind("\n", start, stop) + 1)
    is_whole_line = line_start == 0 or text[line_start - 1] == "\n"
    if is_whole_line and (_ITEM_ROW_OR_CODE.match(text, line_start, stop) or document.fence_at(line_start)):
        if line_start > start:
            return line_start
        return text.find("\n", stop, min(end, start + longest)) + 1 or stop
    return stop
