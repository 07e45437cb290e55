"""A fetched page as a tool result: a slice of it, or the passages that answer a question."""

from collections.abc import Sequence

from ..content.clean import one_line, whole_url
from ..content.cuts import cut
from ..content.rank import best_passages
from ..content.split import Passage
from ..content.terms import Terms
from ..core.results import Page
from .notes import UNTRUSTED, bracketed

_FROM_SEARCH = "DeepSeek could not fetch this page. This is its text from a search, perhaps partial."
_NO_MATCH = "Nothing matches the question; this is the start of the page."


def render_page(
    page: Page,
    url: str,
    max_chars: int,
    offset: int | None = None,
    question: str | None = None,
    notes: Sequence[str] = (),
) -> str:
    notes = [_FROM_SEARCH, *notes] if page.from_search else [*notes]
    header = _header(page.title, url, notes, max_chars // 2)
    if question is not None:
        if passages := _passages(page.text, question, max_chars - len(header)):
            return header + passages
        header = _header(page.title, url, [_NO_MATCH, *notes], max_chars // 2)
    return header + _slice(page.text, offset or 0, max_chars - len(header))


def _header(title: str, url: str, notes: list[str], room: int) -> str:
    fixed = bracketed(notes, room - len(UNTRUSTED) - 2) + UNTRUSTED + "\n\n"
    room -= len(fixed)
    url_line = f"URL: {whole_url(url)}\n"
    if len(url_line) > room:
        url_line = ""
    title_room = min(200, room - len(url_line) - len("Title: \n"))
    title = one_line(title, title_room) if title_room >= 8 else ""
    return (f"Title: {title}\n" if title else "") + url_line + fixed


def _slice(text: str, offset: int, room: int) -> str:
    total = len(text)
    if offset >= total:
        return f"[That offset is past the end: the page has {total} characters.]"
    ending = f"\n\n[End of the page: {total} characters in all.]"
    if total - offset + len(ending) <= room:
        return text[offset:] + ending
    end = cut(text, offset, room - len(_read_on(total, total)))
    return text[offset:end] + _read_on(end, total)


def _read_on(end: int, total: int) -> str:
    return f"\n\n[Cut: the page has {total} characters.] To read on, fetch with offset={end}"


def _passages(text: str, question: str, room: int) -> str:
    ending = f"[These passages best match the question. The page has {len(text)} characters.]"
    chosen = best_passages(text, Terms(question), room - len(ending), lambda passage: _label(passage) + "\n\n")
    shown = "".join(f"{_label(passage)}{text[passage.start : passage.end].rstrip()}\n\n" for passage in chosen)
    return shown and shown + ending


def _label(passage: Passage) -> str:
    section = f" In: {one_line(passage.heading, 40)}" if passage.heading else ""
    return f"[offset={passage.start}]{section}\n"
