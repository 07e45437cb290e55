"""Finds the URL in what a model wrote. This decides nothing about safety: url_guard.py checks the result."""

import re
import unicodedata

_MARKDOWN_LINK = re.compile(r"""!?\[(?:[^\[\]]|\[[^\[\]]*\])*\]\(\s*(\S+?)(?:\s+["'][^"']*["'])?\s*\)""")
# A comma or semicolon with no space may belong to a URL's query, so there it separates only before the query.
_SECOND_URL = re.compile(
    r"""(?:\s(?:and|or|和)\s|[\s，、；。]|["'],|\]\()["'<]?(?=https?://)"""
    r"|(?:[,;]\s|[，、；]|\sand\s)(?=www\.|[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,5}\.[a-z]{2,20}/)",
    re.I,
)
_SECOND_URL_IN_PATH = re.compile(r"[,;|](?=https?://)", re.I)
_SEPARATORS = " \t\r\n,;，、；"
_CHINESE_PUNCTUATION = "。，；：！？、…"
_OPENERS = dict(zip(")]}>）】》」』”’〉", "([{<（【《「『“‘〈", strict=True))
_MOST_WRAPPERS = 10
MAX_URLS_CHARS = 20 * 8192  # Longer text cannot be a valid list of URLs, so it is left to be refused.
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

    Text with several URLs becomes a list of them, so that it is never fetched as one wrong URL.
    """
    if len(text) > MAX_URLS_CHARS:
        return text
    url = text.strip()
    for _ in range(_MOST_WRAPPERS):
        if (inner := _unwrap(url)) is None:
            break
        url = inner.strip()
    else:
        return text
    parts = [part for piece in _SECOND_URL.split(url) for part in _split_before_query(piece)]
    if len(parts) > 1:
        return [_without_trailing_marks(part) for each in parts if (part := each.strip(_SEPARATORS + _ASCII_WRAPPERS))]
    url = _without_trailing_marks(url)
    bare = _WITHOUT_SCHEME.fullmatch(url)
    if bare and not _FILE_NAME.fullmatch(url):
        return f"https://{bare['address']}"
    return text if url == text.strip() else url


def _split_before_query(text: str) -> list[str]:
    address, mark, query = text.partition("?")
    *others, last = _SECOND_URL_IN_PATH.split(address)
    return [*others, last + mark + query]


def _without_trailing_marks(url: str) -> str:
    """Drops the punctuation of the sentence around a URL. A final full stop may be the URL's own, so it stays."""
    for _ in range(_MOST_WRAPPERS):
        bare = url.rstrip(".,;")
        if (last := bare[-1:]) in _OPENERS and bare.count(last) > bare.count(_OPENERS[last]):
            url = bare[:-1]
        elif url and url[-1] in _CHINESE_PUNCTUATION + "".join(_OPENERS.values()):  # An opener at the end is unmatched.
            url = url[:-1]
        else:
            break
    return url


def _unwrap(text: str) -> str | None:
    text = text.rstrip(_SENTENCE_ENDS)
    if link := _MARKDOWN_LINK.fullmatch(text):
        return link[1]
    if len(text) > 2 and _is_wrapper(text[0]) and _is_wrapper(text[-1]):
        return text[1:-1]
    return None


def _is_wrapper(character: str) -> bool:
    return character in _ASCII_WRAPPERS or unicodedata.category(character) in _BRACKETS_AND_QUOTES
