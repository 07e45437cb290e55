"""The lines around a part of a page: where it is, and where it was cut."""

from ..content.clean import one_line
from ..content.sections import Document
from ..content.selection import Excerpt

_HEADING_CHARS = 60
_MOST_HEADINGS = 4
_PATH_SHARE = 6  # The headings take at most this part of the reply.


def label(document: Document, max_chars: int, start: int, begins_at: int | None = None) -> str:
    """If the path is too long, its outer headings are left out."""
    titles = [one_line(title, _HEADING_CHARS) for title in document.headings_above(start)[-_MOST_HEADINGS:]]
    while len(titles) > 1 and len(" > ".join(titles)) > max_chars // _PATH_SHARE:
        del titles[0]
    path = f" In: {' > '.join(titles)[: max_chars // _PATH_SHARE]}" if titles else ""
    return f"[offset={start}]{path}{'' if begins_at is None else f' [Begins at offset={begins_at}]'}\n"


def cut_mark(end: int) -> str:
    return f"\n[Continues at offset={end}]"


def show(document: Document, max_chars: int, excerpt: Excerpt) -> str:
    body = document.text[excerpt.start : excerpt.end].rstrip()
    ending = cut_mark(excerpt.end) if excerpt.is_cut else ""
    return f"{label(document, max_chars, excerpt.start, excerpt.begins_at)}{body}{ending}\n\n"
