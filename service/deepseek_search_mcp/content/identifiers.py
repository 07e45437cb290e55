"""Things that must match exactly: versions, command-line flags, error codes and the articles of Chinese laws."""

import re
from collections.abc import Iterator

from .sections import CHINESE_NUMERAL

_ARTICLE = re.compile(rf"第 ?({CHINESE_NUMERAL}) ?([条條章节節编編])")
_TRADITIONAL = str.maketrans("條節編", "条节编")
_DIGITS = {"两": 2, "〇": 0} | {digit: value for value, digit in enumerate("零一二三四五六七八九")}
_POWERS = {"十": 10, "百": 100, "千": 1000}
_VERSION_SUFFIX = r"[-.]?(?:rc|RC|alpha|beta|pre|dev|post)(?:\.?\d+)?|[a-z]\d*(?![a-zA-Z])"  # 3.13.0rc1, 1.1.1w

IDENTIFIER = re.compile(
    rf"(?P<article>{_ARTICLE.pattern})"
    rf"|(?<![\w.])v?(?P<version>\d+(?:\.\d+)++(?:{_VERSION_SUFFIX})?)(?!\w)"
    r"|(?<![\w-])(?P<flag>--[a-zA-Z][\w-]*|-[a-zA-Z](?!\w))"
    r"|(?<![\w-])(?P<code>[A-Z]{2,}(?:-\d{3,})+|[A-Z]{2,}(?:_[A-Z0-9]+)+|[A-Z]{1,3}\d{3,}|0x[0-9a-fA-F]{4,})(?!\w)",
    re.ASCII,
)
# What may not stand directly before and after each kind, because it would then be part of something longer.
_BOUNDARIES = {
    "version": (r"(?<!\d{0})(?<!\d\.{0})", rf"(?!\d|\.\d|{_VERSION_SUFFIX})"),
    "flag": (r"(?<![\w-]{0})", r"(?![\w-])"),
    "code": (r"(?<!\w{0})", r"(?!\w)"),
}


class Identifier:
    def __init__(self, found: re.Match[str]) -> None:
        self.kind = next(kind for kind in ("article", *_BOUNDARIES) if found[kind])
        self.text = found[self.kind]
        self.spellings = [self.text]
        if self.text.startswith("--"):  # Manuals write --[no-]verify for both --verify and --no-verify.
            self.spellings.append("--[no-]" + self.text.removeprefix("--").removeprefix("no-"))

    def positions(self, text: str) -> Iterator[int]:
        if self.kind == "article":
            wanted = next(map(_article_number, _ARTICLE.finditer(self.text)))
            return (found.start() for found in _ARTICLE.finditer(text) if _article_number(found) == wanted)
        before, after = _BOUNDARIES[self.kind]
        # The literal text comes first in each pattern, which makes the search much faster.
        patterns = (literal + before.format(literal) + after for literal in map(re.escape, self.spellings))
        return (found.start() for pattern in patterns for found in re.finditer(pattern, text, re.ASCII))


def _article_number(found: re.Match[str]) -> tuple[int, str]:
    """第19条 and 第十九条 give the same."""
    total = digits = 0
    for character in found[1]:
        if character in _POWERS:
            total, digits = total + (digits or 1) * _POWERS[character], 0
        else:
            digits = 10 * digits + (_DIGITS[character] if character in _DIGITS else int(character))
    return total + digits, found[2].translate(_TRADITIONAL)
