"""A page's tree of sections: from its Markdown headings, and from the titles that plain text has."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter

from .code import without_comments
from .markdown import Fence, Heading, scan_markdown

_MOST_HEADINGS = 5000  # Of each kind. It bounds the time and memory for a page that is nothing but headings.
_LONGEST_TITLE = 200

CHINESE_NUMERAL = "[零〇一二两三四五六七八九十百千0-9０-９]{1,12}"
_PLAIN_TITLE = re.compile(
    r"\n(?=[\w*\s].[^\n])(?:"
    r"(?P<changes>Changes (?:with|in|for) (?:\S+ ){0,3}v?\d+\.\d[\w.+-]*).{0,80}(?=\n)"
    r"|(?P<version>(?:(?:Version|Release) v?|v)\d+\.\d[\w.+-]*|\d+\.\d+\.\d+(?= +[(\[-] ?\d))"
    r"(?:[ :].{0,30})?(?<![.,])(?=\n)"
    r"|(?P<debian>[a-z][\w.+-]+ \(\d\S*\)) .{0,40}; urgency=.*"
    r"|(?P<manual>[A-Z][A-Z -]{2,40})(?=\n {3,}\S)"
    rf"|[ \t\u3000]{{0,20}}+(?P<division>第{CHINESE_NUMERAL}(?P<kind>[编編章节節]|分编|部分)[^\n。，；]{{0,40}})(?=\n)"
    r"|[ \t\u3000]{0,20}+(?:\*\*)?"
    rf"(?P<article>第{CHINESE_NUMERAL}[条條](?:之[一二三四五六七八九十]+)?)(?=[\s【（:：*])"
    r")"
)
# Markdown has levels 1 to 6, so most of these lie inside any Markdown heading.
ARTICLE_LEVEL = 11
_PLAIN_LEVELS = {"changes": 1, "version": 7, "debian": 7, "manual": 7, "article": ARTICLE_LEVEL}
_DIVISION_LEVELS = {"编": 7, "編": 7, "部分": 7, "分编": 8, "章": 9, "节": 10, "節": 10}

_LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")


@dataclass(slots=True, eq=False)
class Section:
    start: int
    body_start: int
    own_end: int  # Where its first subsection begins.
    end: int  # Where its last subsection ends.
    level: int
    title: str
    parent: "Section | None"
    is_whole_page: bool = False  # It spans nearly everything, so its title tells no passage from another.

    def path(self) -> "list[Section]":
        """From the outermost section to this one."""
        return [*self.parent.path(), self] if self.parent else [self]


class Document:
    """`sections` is in page order, and their own texts cover the page. The first has no title: it is the whole page."""

    def __init__(self, text: str, title: str = "") -> None:
        self.text = text
        self.title = title
        marks = list(islice(scan_markdown(text), _MOST_HEADINGS))
        self.fences = [mark for mark in marks if isinstance(mark, Fence)]
        self._fence_starts = [fence.start for fence in self.fences]
        headings = [mark for mark in marks if isinstance(mark, Heading) and mark.title]
        headings = list(without_comments(text, title, headings, bool(self.fences)))
        plain = list(islice(_plain_titles(text), _MOST_HEADINGS))
        # Nothing is known about the text after the last heading that was looked at.
        headings += [
            Heading(found[-1].end, found[-1].end, 0, "") for found in (marks, plain) if len(found) == _MOST_HEADINGS
        ]
        headings += [heading for heading in plain if not self.fence_at(heading.start)]
        self.sections = _build_tree(sorted(headings, key=lambda heading: heading.start), len(text))

    def section_at(self, position: int) -> Section:
        return self.sections[bisect(self.sections, position, key=attrgetter("start")) - 1]

    def headings_above(self, position: int) -> list[str]:
        """The page's own title is given only if there is no other, and a heading that starts there never."""
        above = [section for section in self.section_at(position).path() if section.title and section.start < position]
        inner = [section for section in above if not section.is_whole_page]
        return [section.title for section in inner or above[-1:]]

    def fence_at(self, position: int) -> Fence | None:
        index = bisect(self._fence_starts, position) - 1
        return self.fences[index] if index >= 0 and position < self.fences[index].end else None


def _plain_titles(text: str) -> Iterator[Heading]:
    for line in _PLAIN_TITLE.finditer(f"\n{text}\n"):
        kind = "division" if line["division"] else str(line.lastgroup)
        level = _DIVISION_LEVELS[line["kind"]] if kind == "division" else _PLAIN_LEVELS[kind]
        yield Heading(line.start(), line.end() - 1, level, line[kind])


def _build_tree(headings: list[Heading], length: int) -> list[Section]:
    sections = [Section(0, 0, length, length, -1, "", None)]
    for heading in headings:
        parent = sections[-1]
        if heading.start < parent.body_start or heading.start >= length:  # Two rules matched the same title.
            continue
        parent.own_end = heading.start
        while parent.parent and parent.level >= heading.level:
            parent.end = heading.start
            parent = parent.parent
        title = _LINK.sub(r"\1", heading.title[:_LONGEST_TITLE]) if "](" in heading.title else heading.title
        title = title[:_LONGEST_TITLE].strip(" *¶")
        sections.append(Section(heading.start, min(heading.end, length), length, length, heading.level, title, parent))
    for section in sections:
        section.is_whole_page = section.end - section.start > 0.9 * length
    return sections
