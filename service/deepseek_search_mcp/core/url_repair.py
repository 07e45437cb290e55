"""Finds the URL in what a model wrote. This decides nothing about safety: url_guard.py checks the result."""

import re
import unicodedata

_MARKDOWN_LINK = re.compile(r"""!?\[[^\]]*\]\(\s*([^\s\[\]]+?)(?:\s+["'][^"']*["'])?\s*\)""")
_ASCII_WRAPPERS = "`<>\"'*＂＇＜＞"
_BRACKETS_AND_QUOTES = ("Ps", "Pe", "Pi", "Pf")  # Unicode's categories, which cover every script.
_SENTENCE_ENDS = ".,;。，；"
_WITHOUT_SCHEME = re.compile(
    r"(?://)?(?P<address>(?:(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?|\d+(?:\.\d+){3})(?::\d+)?(?:[/?#].*)?)"
)
_FILE_NAME = re.compile(r"[\w-]+\.(?:html?|md|txt|pdf|json|csv|xml|ya?ml|docx?|py|js|log)", re.IGNORECASE)


def repair_url(text: str) -> str:
    """Removes quotes and Markdown around a URL, and adds a missing scheme. Other text is returned unchanged."""
    url = text.strip()
    while (inner := _unwrap(url)) is not None:
        url = inner.strip()
    bare = _WITHOUT_SCHEME.fullmatch(url)
    if bare and not _FILE_NAME.fullmatch(url):
        return f"https://{bare['address']}"
    return text if url == text.strip() else url


def _unwrap(text: str) -> str | None:
    text = text.rstrip(_SENTENCE_ENDS)
    if link := _MARKDOWN_LINK.fullmatch(text):
        return link[1]
    if len(text) > 2 and _is_wrapper(text[0]) and _is_wrapper(text[-1]):
        return text[1:-1]
    return None


def _is_wrapper(character: str) -> bool:
    return character in _ASCII_WRAPPERS or unicodedata.category(character) in _BRACKETS_AND_QUOTES
