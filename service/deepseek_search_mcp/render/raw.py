"""A page's text by itself, for an API that has its own fields for the title and the URL."""

from ..content.cuts import cut
from ..content.sections import Document
from ..core.results import Page
from .passages import render_answer


def cut_visibly(text: str, max_chars: int) -> str:
    if len(text) <= max_chars:
        return text
    mark = f"\n\n[Cut: the whole text has {len(text)} characters.]"
    return text[: cut(text, 0, max_chars - len(mark))].rstrip() + mark


def text_or_passages(page: Page, question: str | None, max_chars: int) -> str:
    """If the text fits, or nothing in it matches the question, this is the text from its top."""
    if not question or len(page.text) <= max_chars:
        return cut_visibly(page.text, max_chars)
    not_found, parts = render_answer(Document(page.text, page.title), question, max_chars)
    return not_found + (parts or cut_visibly(page.text, max_chars - len(not_found)))
