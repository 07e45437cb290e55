"""Splits a hit's text into the units that are shown whole: sentences, list items, table rows and blocks of code."""

import re

from .cuts import cut
from .words import UNSPACED

_CLOSERS = "\"')\\]”’」』）*"
# A full stop ends no sentence before a small letter, or after an initial or a title.
_NO_END = r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Jr|Lt|Mt|vs)\.)(?<!\b(?:Prof|Capt|Sept)\.)"
_NO_END += r"(?<!\b(?:Mrs|Rep|Sen|Gov|Gen|Col|Sgt|e\.g|i\.e)\.)"
_NO_NUMBER = r"(?!(?:(?<=[Nn]o\. )|(?<=\b[A-Z][a-z]{2}\. ))\d)"  # As in "Jan. 15" and "Fig. 3".
_END = rf"[.!?]{_NO_END}[{_CLOSERS}]*+ ++(?![a-z]){_NO_NUMBER}|[。！？]++[{_CLOSERS}]*+ *+"
# A line that goes on in a small letter, or further indented, is a wrapped sentence or more of the same code.
_WRAP = r"\n(?<![.!?。！？\n]\n)(?=[a-z})]|[ \t]++[^-*+\d\s])"
_INSIDE = r'[\t "-\-/->@-\u3001\u3003-\uff00\uff02-\uff1e\uff20-\U0010ffff]*+'  # [^.!?。！？\n]*+, but faster.
_ROW = r"|[^\n|]*+\|[^\n]*+"
_UNIT_OR_ROW = (
    r"((?:(?<![^\n])(?:```(?:[^`]++|`(?!``))*+```"
    rf"|(?: *+(?:[-*+•]|\d{{1,3}}[.)]) |#|\$ |    |\t)[^\n]*+(?:{_WRAP}[^\n]*+)*+{_ROW})"
    rf"|(?=.){_INSIDE}(?:(?!{_END})(?:{_WRAP}|[.!?]){_INSIDE})*+(?:{_END})?"
    r")\n?)\n*+"
)
_UNITS = {True: re.compile(_UNIT_OR_ROW), False: re.compile(_UNIT_OR_ROW.replace(_ROW, ""))}  # By whether "|" occurs.
_LEAST_MEAN_CHARS = 12  # Many shorter units are joined, which bounds the work on a text.
_PIECE_CHARS = 200  # For a unit that is too long to be shown whole.
_IGNORED = "\"'*_#`>’‘“”"
_LOWER = bytes(range(256)).lower().replace(b"\n", b" ").replace(b"\t", b" ")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def split_sentences(text: str, longest: int) -> list[str]:
    """Each keeps the space or line end that follows it. Empty lines are dropped. The text must be clean."""
    units: list[str] = _UNITS["|" in text].findall(text)
    if (together := _LEAST_MEAN_CHARS * len(units) // (len(text) + 2000) + 1) > 1:
        units = ["".join(units[first : first + together]) for first in range(0, len(units), together)]
    if len(text) <= longest or max(map(len, units), default=0) <= longest:
        return units
    pieces = []
    for unit in units:
        start, size = 0, longest if len(unit) <= longest else min(longest, _PIECE_CHARS)
        while start < len(unit):
            pieces.append(unit[start : (start := cut(unit, start, size))])
    return pieces


def comparison_keys(units: list[str]) -> list[bytes]:
    """Two units have the same key if they differ only in letter case, line breaks, quotation marks and emphasis."""
    text = "\0".join(units)
    for mark in [mark for mark in _IGNORED if mark in text]:
        text = text.replace(mark, "")
    if not text.isascii() and _UNSPACED.search(text[::16]):  # There, sites differ in where they put spaces.
        text = text.replace(" ", "").replace("\n", "")
    return list(map(bytes.strip, text.encode().translate(_LOWER).split(b"\0")))
