"""A page's text by itself, for an API that has its own fields for the title and the URL."""

from ..content.cuts import cut
from ..content.question import Question
from ..content.sections import Document
from .passages import render_passages


def cut_visibly(text: str, max_chars: int) -> str:
    if len(text) <= max_chars:
        return text
    mark = f"\n\n[Cut: the whole text has {len(text)} characters.]"
    return text[: cut(text, 0, max_chars - len(mark))].rstrip() + mark


def text_or_passages(text: str, question: str | None, max_chars: int) -> str:
    """If the text fits, or nothing in it matches the question, this is the text from its top."""
    passages = question and len(text) > max_chars and render_passages(Document(text), Question(question), max_chars)
    return passages or cut_visibly(text, max_chars)
