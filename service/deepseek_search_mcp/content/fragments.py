"""The place in a page that a URL's fragment names."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from .entries import find_entries
from .identifiers import Identifier
from .sections import Document, Section

_HIT_NUMBER = re.compile(r"(?:^|#)\d+$")  # DeepSeek adds it to the URLs of its hits.
_FLAG = re.compile(r"(?:^|-)(--?[a-zA-Z][\w-]*)$")
_NAME = re.compile(r"[a-zA-Z_][\w.:]{1,100}")
_NUMBER = re.compile(r"^(?:[A-Z]\.)?[\d.]+")  # Of a section.
_LONGEST = 200


def fragment_of(url: str) -> str:
    """It is empty if the fragment is not meant to name a place: `#/` and `#!` are routes, and `:~:` is for browsers."""
    fragment = _HIT_NUMBER.sub("", unquote(url.partition("#")[2])).partition(":~:")[0].removeprefix("user-content-")
    return "" if fragment.startswith(("/", "!")) else fragment[:_LONGEST]


def find_fragment(document: Document, fragment: str) -> int | None:
    """The offset of the heading or the entry."""
    if section := section_titled(document, fragment):
        return section.start
    for name in _names(fragment):
        if entries := find_entries(document, name, name.positions(name.comparable(document.text)), share=4):
            return entries[0].start
    return None


def section_titled(document: Document, words: str) -> Section | None:
    """Sites make anchors from headings in many ways, so only the letters and digits are compared."""
    if not (wanted := _letters_and_digits(words)):
        return None
    end = wanted[-1:]
    sections = (section for section in document.sections if end in section.title[-12:].casefold())
    titles = {section: _letters_and_digits(section.title) for section in sections}
    exact = (section for section, title in titles.items() if wanted in (title, title.replace(".", "")))
    numbered = (section for section in titles if _letters_and_digits(_NUMBER.sub("", section.title)) == wanted)
    return next(exact, None) or next(numbered, None)


def _names(fragment: str) -> Iterator[Identifier]:
    """An anchor often has a prefix, as in GUC-WORK-MEM, git-commit.txt---amend and threading.Thread.is_alive."""
    if flag := _FLAG.search(fragment):
        yield Identifier("flag", flag[1])
    forms = [fragment, fragment.partition("-")[2], fragment.partition(".")[2], fragment.rpartition(".")[2]]
    for name in dict.fromkeys(form.replace("-", "_") for form in forms):
        if _NAME.fullmatch(name):
            yield Identifier("name", name)


def _letters_and_digits(text: str) -> str:
    """A dot stays between two numbers, so that 12.1.4 and 1.21.4 differ."""
    return re.sub(r"[^\w.]|_|(?<!\d)\.|\.(?!\d)", "", re.sub(r"(?<=\d)[-_](?=\d)", ".", text.casefold()))
