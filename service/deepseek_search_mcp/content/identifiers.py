"""Things that must match exactly: versions, flags, error codes, names in code and the articles of Chinese laws."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import merge
from itertools import islice

from .corpus import Corpus
from .sections import CHINESE_NUMERAL

_ARTICLE = re.compile(rf"第 ?({CHINESE_NUMERAL}) ?([条條章节節编編])")
_SIMPLIFIED = dict(zip("条條章节節编編", "条条章节节编编", strict=True))
_DIGITS = {"两": 2, "〇": 0} | {digit: value for value, digit in enumerate("零一二三四五六七八九")}
_POWERS = {"十": 10, "百": 100, "千": 1000}
_VERSION_SUFFIX = r"[-.]?(?:rc|RC|alpha|beta|pre|dev|post)(?:\.?\d+)?|[a-z]\d*(?![a-zA-Z])"  # 3.13.0rc1, 1.1.1w

_PART = r"(?:[a-zA-Z_]\w++|<[\w-]++>)"
IDENTIFIER = re.compile(
    rf"(?P<article>{_ARTICLE.pattern})"
    rf"|(?<![\w.])v?(?P<version>\d+(?:\.\d+)++(?:{_VERSION_SUFFIX})?)(?!\w)"
    r"|(?<![\w-])(?P<flag>--?[a-zA-Z][\w-]*)"
    r"|(?<![\w-])(?P<code>[A-Z]{2,}(?:-\d{3,})+|[A-Z]{1,3}\d{3,}|0x[0-9a-fA-F]{4,})(?!\w)"
    # std::vector, os.path.join, log.file.max-size, branch.<name>.remote or work_mem, but not "e.g." or "U.S."
    r"|(?<![\w.])(?P<name>(?=[a-zA-Z_])(?:\w++(?:::~?[a-zA-Z_]\w*+)++"
    rf"|\w{{2,}}+(?:\.{_PART}(?:-\w++)*+){{2,}}+|(?:\w{{2,}}+|\w(?=\.\w*_))(?:\.{_PART})++|(?=\w*_)\w{{3,}}+))",
    re.ASCII,
)
# What may not stand directly before and after each kind, because it would then be part of something longer.
_BOUNDARIES = {
    "version": (r"(?<!\d{0})(?<!\d\.{0})", rf"(?!\d|\.\d|{_VERSION_SUFFIX})"),
    "flag": (r"(?<![\w-]{0})", r"(?![\w-])"),
    "code": (r"(?<!\w{0})", r"(?!\w)"),
    "name": (r"(?<!\w{0})", r"(?!\w)"),
    "path": (r"(?<!\w{0})", r"(?!\w|\.\w|::\w)"),  # A name with dots or colons.
}
_CHARS_FOR_AN_OCCURRENCE, _LEAST_OCCURRENCES = 60, 20_000  # They bound the occurrences that one question finds.


class Identifier:
    def __init__(self, kind: str, text: str) -> None:
        self.kind = kind
        self.text = text
        self.spellings = [self.text.lower() if self.kind == "name" else self.text]
        if kind == "name" and "." in text:  # The last part often has code marks of its own, as in `os.``getcwd`.
            self.spellings.append(".``".join(text.lower().rsplit(".", 1)))
        if self.text.startswith("--"):  # Manuals write --[no-]verify for both --verify and --no-verify.
            self.spellings.append("--[no-]" + self.text.removeprefix("--").removeprefix("no-"))

    @classmethod
    def of(cls, found: re.Match[str]) -> "Identifier":
        return cls(str(found.lastgroup), found[str(found.lastgroup)])

    @property
    def can_have_entry(self) -> bool:
        return self.kind in ("name", "flag")

    def comparable(self, text: str) -> str:
        """The text as `positions` needs it. Names match in any letter case."""
        return _ascii_lower(text) if self.kind == "name" else text

    def positions(self, text: str, start: int = 0) -> Iterator[int]:
        is_path = self.kind == "name" and not self.text.isidentifier()
        before, after = _BOUNDARIES["path" if is_path else self.kind]
        # The literal text comes first in each pattern, which makes the search much faster.
        patterns = (literal + before.format(literal) + after for literal in map(re.escape, self.spellings))
        return merge(*(map(re.Match.start, re.compile(each, re.ASCII).finditer(text, start)) for each in patterns))


def find_identifiers(identifiers: list[Identifier], corpus: Corpus) -> Iterator[tuple[Identifier, Iterable[int]]]:
    """Where each occurs. Of one that is nearly everywhere, only the first occurrences are given.

    A very long text is searched for only the first few, apart from articles.
    """
    skipped = [each for each in identifiers if each.kind != "article"][corpus.most_scans :]
    identifiers = [each for each in identifiers if each not in skipped]
    kinds = {identifier.kind for identifier in identifiers}
    articles = _articles(identifiers, corpus.text) if "article" in kinds else {}
    lowered = _ascii_lower(corpus.text) if "name" in kinds else ""
    for identifier in identifiers:
        most = max(len(corpus.text) // _CHARS_FOR_AN_OCCURRENCE, _LEAST_OCCURRENCES) // len(identifiers)
        if identifier.kind == "article":
            yield identifier, articles[_article_number(identifier.text)][:most]
        else:
            yield identifier, islice(identifier.positions(lowered if identifier.kind == "name" else corpus.text), most)


def _ascii_lower(text: str) -> str:
    """Every character keeps its offset."""
    return text.encode("ascii", "replace").lower().decode()


def _articles(identifiers: list[Identifier], text: str) -> dict[tuple[int, str], list[int]]:
    """One pass finds them all."""
    wanted = {_article_number(each.text) for each in identifiers if each.kind == "article"}
    positions, value_of = defaultdict(list), cache(_numeral_value)
    for found in _ARTICLE.finditer(text):
        numeral, kind = found.groups()
        if (number := (int(numeral) if numeral.isdecimal() else value_of(numeral), _SIMPLIFIED[kind])) in wanted:
            positions[number].append(found.start())
    return positions


def _article_number(article: str) -> tuple[int, str]:
    """第19条 and 第十九条 give the same."""
    return _numeral_value(article[1:-1].strip()), _SIMPLIFIED[article[-1]]


def _numeral_value(numeral: str) -> int:
    total = digits = 0
    for character in numeral:
        if character in _POWERS:
            total, digits = total + (digits or 1) * _POWERS[character], 0
        else:
            digits = 10 * digits + (_DIGITS[character] if character in _DIGITS else int(character))
    return total + digits
