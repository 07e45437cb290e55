"""The answer to a question in double quotes: every occurrence of that text, with its sentence or line."""

import re

from ..content.find import Matches
from ..content.sections import Document
from ..content.sentences import split_sentences
from .labels import label

_MOST_CONTEXT = 400  # On each side of a match.
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n")


def render_matches(document: Document, wanted: str, max_chars: int, offset: int) -> str:
    """Returns "" if there is none."""
    text, matches = document.text, Matches(document.text, wanted, offset)
    if not matches.count:
        return ""
    reply = f"[{_counted(matches.count)}{' from that offset on' * bool(offset)}]\n\n"
    room = max_chars - len(reply) - len(_ending(matches.count, len(text)))
    reach = max(0, min(_MOST_CONTEXT, (room - max_chars // 6 - len(wanted)) // 3))
    shown_up_to, headings = offset, None
    for number, (start, end) in enumerate(matches):
        if end <= shown_up_to:
            continue
        first, last, is_cut = _context(text, start, end, reach)
        first = max(first, min(shown_up_to, start))
        is_new_section = headings != (headings := document.headings_above(first))
        head = label(document, max_chars, first) if is_new_section else f"[offset={first}]\n"
        part = f"{head}{text[first:last].rstrip()}{' […]' * is_cut}\n\n"
        if len(part) > room and number:
            return reply + _ending(matches.count - number, max(first, min(shown_up_to, start)))
        reply, room, shown_up_to = reply + part[: max(room, 0)], room - len(part), last
    return reply + f"[That is every match. The page has {len(text)} characters.]"


def _context(text: str, start: int, end: int, reach: int) -> tuple[int, int, bool]:
    """The sentences or lines that the match lies in, and whether the last of them is cut."""
    low, high = max(0, start - reach), min(len(text), end + reach)
    word_start = text.find(" ", low, start) + 1 if low else 0
    low = max((found.end() for found in _PARAGRAPH_BREAK.finditer(text, low, start)), default=word_start or low)
    after = _PARAGRAPH_BREAK.search(text, end, high)
    window, first, position = text[low : after.start() if after else high], low, 0
    for unit in split_sentences(window, len(window)):
        if (found := window.find(unit, position)) < 0:
            break
        first, position = low + found if low + found <= start else first, found + len(unit)
        if end <= low + position < low + len(window):
            return first, low + position, False
    return first, low + len(window), not after and high < len(text)


def _counted(count: int) -> str:
    return f"{count} {'match' if count == 1 else 'matches'}"


def _ending(left: int, offset: int) -> str:
    return (
        f"[{left} more {'match is' if left == 1 else 'matches are'} left. Ask the same with offset={offset} to go on.]"
    )
