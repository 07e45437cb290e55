"""Finds a page's Markdown headings and fenced code, as CommonMark defines them for the top level of a document.

markdown-it-py takes several times as long as all of ranking, so this looks only at the lines that can matter.
A property test compares the two.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_UNDERLINED_TITLE = 200

_CANDIDATE = re.compile(
    r"\n(?=[ #=^`~\d]|[-*+](?! [^`~]))(?P<line> {0,3}(?:"  # The first part only makes other lines fail sooner.
    r"(?P<hashes>#{1,6})(?:[ \t](?P<title>.*))?"
    r"|(?P<underline>=++|-++|\^{3,}+)[ \t]*+"
    r"|(?:[-*+] |\d+[.)] )?(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)"
    r"))(?=\n)"
)
_CLOSING_FENCE = re.compile(r"\n {0,3}(`{3,}|~{3,})[ \t]*(?=\n)")
_NOT_A_PARAGRAPH = re.compile(r" {0,3}(?:[-*+][ \t]|\d+[.)][ \t]|[>|])| {4}|\t")
_UNDERLINE_LEVELS = {"=": 1, "-": 2, "~": 3, "^": 4}  # The last two are reStructuredText's and AsciiDoc's.


class Heading(NamedTuple):
    start: int
    end: int  # Where the text below it begins.
    level: int  # A heading contains the following ones of a higher level.
    title: str


class Fence(NamedTuple):
    start: int
    end: int


def scan_markdown(text: str) -> Iterator[Heading | Fence]:
    # With a line feed before every line, a match starts at the offset that its line has in `text`.
    padded = f"\n{text}\n"
    position = 0  # Everything before it has been dealt with.
    previous: re.Match[str] | None = None  # The last line that could have been an underline, but was not one.
    tildes_can_close = True
    while line := _CANDIDATE.search(padded, position):
        start, end = line.start(), line.end()
        if line["hashes"]:
            yield Heading(start, end, len(line["hashes"]), _without_closing_hashes(line["title"] or ""))
        elif heading := _underlined(text, line, position, previous):
            yield heading
        elif line["fence"]:
            is_bare_tildes = line["fence"][0] == "~" and not line["info"].strip()
            closed_at = _fence_end(padded, line["fence"], end) if tildes_can_close or not is_bare_tildes else None
            if closed_at is None and is_bare_tildes:
                # CommonMark would make the rest of the page code. In web text, this is far more often a ruler.
                tildes_can_close = False
            else:
                end = closed_at or len(text) + 1
                yield Fence(start, min(end, len(text)))
        else:
            previous = line
        position = end


def _without_closing_hashes(title: str) -> str:
    title = title.strip()
    stripped = title.rstrip("#")
    return stripped.rstrip() if stripped[-1:] in ("", " ", "\t") else title


def _fence_end(padded: str, opening: str, position: int) -> int | None:
    closings = _CLOSING_FENCE.finditer(padded, position)
    return next((closing.end() for closing in closings if closing[1].startswith(opening)), None)


def _underlined(text: str, line: re.Match[str], earliest: int, previous: re.Match[str] | None) -> Heading | None:
    """The heading that this line underlines, if a short paragraph is directly above it."""
    marks, end = line["line"].strip(), line.start()
    if marks.strip(marks[0]) or marks[0] not in _UNDERLINE_LEVELS:
        return None
    start = end
    while start > earliest and end - start <= _LONGEST_UNDERLINED_TITLE:
        line_start = max(earliest, text.rfind("\n", earliest, start - 1) + 1)
        if text[line_start:start].isspace():
            break
        start = line_start
    lines = text[start:end].splitlines()
    if not lines or end - start > _LONGEST_UNDERLINED_TITLE or any(map(_NOT_A_PARAGRAPH.match, lines)):
        return None
    title = " ".join(map(str.strip, lines))
    if marks[0] in "~^" and (len(marks) != len(title) or title.endswith(":")):
        return None
    if previous and previous.end() == start and marks[0] == "=" and previous["line"].strip() == marks:
        return Heading(previous.start(), line.end(), 0, title)  # A line above as well marks the highest level.
    return Heading(start, line.end(), _UNDERLINE_LEVELS[marks[0]], title)
