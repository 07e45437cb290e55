"""Finds the URL in what a model wrote. This decides nothing about safety: url_guard.py checks the result."""

import re
import unicodedata

_MARKDOWN_LINK = re.compile(r"""!?\[(?:[^\[\]]|\[[^\[\]]*\])*\]\(\s*(\S+?)(?:\s+["'][^"']*["'])?\s*\)""")
_SECOND_URL = re.compile(r"""(?:\s|["'],|\]\()["'<]?https?://""")
_MOST_WRAPPERS = 10
_ASCII_WRAPPERS = "`<>\"'*＂＇＜＞"
_BRACKETS_AND_QUOTES = ("Ps", "Pe", "Pi", "Pf")  # Unicode's categories, which cover every script.
_SENTENCE_ENDS = ".,;。，；"
_WITHOUT_SCHEME = re.compile(
    r"(?://)?(?P<address>(?:(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?|\d+(?:\.\d+){3})(?::\d+)?(?:[/?#].*)?)"
)
_FILE_NAME = re.compile(
    r"[\w.-]+\.(?:html?|md|txt|pdf|json|csv|xml|ya?ml|toml|ini|conf|docx?|xlsx?|py|js|log|png|jpe?g|gif|svg)", re.I
)


def repair_url(text: str) -> str | list[str]:
    """Removes quotes and Markdown around a URL, and adds a missing scheme. Other text is returned unchanged.

    Text with several URLs becomes a list, so that it is refused instead of being fetched as one wrong URL.
    """
    url = text.strip()
    for _ in range(_MOST_WRAPPERS):
        if (inner := _unwrap(url)) is None:
            break
        url = inner.strip()
    else:
        return text
    if _SECOND_URL.search(url):
        return _SECOND_URL.split(url)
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
