"""A fetched page as a tool result: a slice of it, or the passages that answer a question."""

import re
from collections.abc import Sequence

from ..content.clean import one_line, whole_url
from ..content.cuts import cut
from ..content.fragments import find_fragment, fragment_of
from ..content.question import Question
from ..content.sections import Document
from ..content.walls import find_wall
from ..core.results import Page
from .notes import UNTRUSTED, bracketed
from .outline import render_outline
from .passages import render_answer

_FROM_SEARCH = "DeepSeek could not fetch this page. This is its text from a search, which may be incomplete."
_WALL = "This seems to be {}, not the page itself. Try another source."
_NO_MATCH = "Nothing matches the question; this is the start of the page."
_NO_MATCH_AFTER_OFFSET = "Nothing from that offset on matches the question; this is the text there."
_OTHER_SCRIPT = "The page is written in another script than the question. Ask in the page's language."
_AT_FRAGMENT = "This starts at what the URL's fragment names. For the top of the page, give offset 0."
_NO_FRAGMENT = "The URL's fragment names nothing in this page."
_OUTLINE_SHARE = 0.15
_RAW_GITHUB = re.compile(
    r"https?://raw\.githubusercontent\.com/([\w.-]+/[\w.-]+)/(?:refs/(?:heads|tags)/)?([\w.%+~@/-]{3,150})(?:[?#].*)?"
)
_ARXIV_PDF = re.compile(r"https?://(?:\w+\.)?arxiv\.org/pdf/([\w./-]{1,40}?)(?:\.pdf)?/?(?:[?#].*)?")


def render_page(
    page: Page,
    url: str,
    max_chars: int,
    offset: int | None = None,
    question: str | None = None,
    notes: Sequence[str] = (),
) -> str:
    document, start, not_found = Document(page.text, page.title), offset or 0, ""
    notes = [*_notes_about(page), *notes]
    if question and start < len(page.text):
        if Question(question).is_in_another_script(page.text):
            notes.insert(0, _OTHER_SCRIPT)
        header = _header(page.title, url, notes, max_chars // 2)
        room = max_chars - len(header)
        not_found, parts = render_answer(document, question, room, start, _rest_of_page(page.text, start, room))
        if parts:
            return header + not_found + parts
        notes.insert(0, _NO_MATCH_AFTER_OFFSET if start else _NO_MATCH)
    elif offset is None and (fragment := fragment_of(url)):
        named = find_fragment(document, fragment)
        start = named or 0
        notes.insert(0, _NO_FRAGMENT if named is None else _AT_FRAGMENT)
    header = _header(page.title, url, notes, max_chars // 2) + not_found
    room = max_chars - len(header)
    return header + _slice(document, start, room, 0 if offset else min(int(_OUTLINE_SHARE * max_chars), room // 3))


def other_addresses(url: str) -> str:
    """A sentence to add when the page could not be read, or ""."""
    if file := _RAW_GITHUB.fullmatch(url):
        return f" For this file, try https://github.com/{file[1]}/blob/{file[2]}"
    if paper := _ARXIV_PDF.fullmatch(url):
        return f" For this paper, try https://arxiv.org/html/{paper[1]} or https://arxiv.org/abs/{paper[1]}"
    return ""


def _notes_about(page: Page) -> list[str]:
    if page.from_search:
        return [_FROM_SEARCH]
    return [_WALL.format(wall.value)] if (wall := find_wall(page.text, page.title)) else []


def _header(title: str, url: str, notes: list[str], max_chars: int) -> str:
    fixed = bracketed(notes, max_chars - len(UNTRUSTED) - 2) + UNTRUSTED + "\n\n"
    room = max_chars - len(fixed)
    url_line = f"URL: {whole_url(url)}\n"
    if len(url_line) > room:
        url_line = ""
    title_chars = min(200, room - len(url_line) - len("Title: \n"))
    title = one_line(title, title_chars) if title_chars >= 8 else ""
    return (f"Title: {title}\n" if title else "") + url_line + fixed


def _rest_of_page(text: str, start: int, max_chars: int) -> str:
    ending = f"\n\n[End of the page: {len(text)} characters in all.]"
    return text[start:] + ending if len(text) - start + len(ending) <= max_chars else ""


def _slice(document: Document, start: int, max_chars: int, outline_chars: int) -> str:
    text = document.text
    if start >= len(text):
        return f"[That offset is past the end: the page has {len(text)} characters.]"
    if whole := _rest_of_page(text, start, max_chars):
        return whole
    outline = render_outline(document, outline_chars) if outline_chars else ""
    ending = f"\n\n{outline}[Cut: the page has {len(text)} characters.] To read on, fetch with offset="
    end = _slice_end(document, start, max_chars - len(ending) - len(str(len(text))))
    return f"{text[start:end]}{ending}{end}"


def _slice_end(document: Document, start: int, max_chars: int) -> int:
    """Before a heading in the last fifth of the slice if there is one, and otherwise at the best break."""
    limit = start + max_chars
    late = [section for section in document.sections if limit - max_chars // 5 <= section.start <= limit]
    if late:
        return min(reversed(late), key=lambda section: section.level).start
    return cut(document.text, start, max_chars)
