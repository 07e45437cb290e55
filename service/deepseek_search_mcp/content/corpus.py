"""Texts that are searched together, and the bound on how much searching they get."""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, compress, repeat
from operator import add, contains

# Work is counted in characters scanned. A text gets this much for each of its characters, and a short one no less
# than a text of _LEAST_CHARS. That is enough for any ordinary question on any page.
_WORK_FOR_A_CHAR, _LEAST_CHARS = 6, 2_500_000
_WORK_FOR_A_MATCH = 800
_SAMPLE_CHARS, _SAMPLE_STEP = 500, 32


class Corpus:
    """The texts are joined into one, so that each term needs a single search."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = texts

    @cached_property
    def text(self) -> str:
        return f" {' '.join(self.texts)} "

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(map(add, map(len, self.texts), repeat(1))))

    def index_at(self, position: int) -> int:
        return bisect(self._ends, position - 1)

    def count(self, positions: Iterable[int]) -> dict[int, float]:
        """By the index of the text."""
        return dict(Counter(map(self.index_at, positions)))

    def count_in_each(self, needle: str) -> dict[int, float]:
        counts = list(map(str.count, self.texts, repeat(needle)))
        return dict(compress(enumerate(counts), counts))

    def holders(self, needle: str) -> list[int]:
        if not needle.startswith(" "):
            return list(compress(range(len(self.texts)), map(contains, self.texts, repeat(needle))))
        # For the beginning of a word, this is twice as fast: spaces are so frequent that they slow a search down.
        found, text, word, end = [], self.text, needle[1:], len(self.text)
        while (position := text.rfind(word, 0, end)) > 0:
            end = text.rfind(" ", 0, position) + 1 + len(word)  # Only the start of this word is worth another look.
            if text[position - 1] == " ":
                found.append(index := self.index_at(position))
                end = self._ends[index - 1] if index else 0
        return found

    def find(self, needle: str) -> Iterator[int]:
        position = self.text.find(needle)
        while position >= 0:
            yield position
            position = self.text.find(needle, position + 1)

    @property
    def most_scans(self) -> int:
        size, work = self._size_and_work()
        return work // max(size, 1)

    def affordable(self, needles: Collection[str]) -> Collection[str]:
        """All of them, unless a long question meets a long text. Then the rarest, which say the most."""
        size, work = self._size_and_work()
        most_matches = 2 * len(self.texts)
        if len(needles) * (size + _WORK_FOR_A_MATCH * most_matches) <= 2 * work:
            return needles
        starts = range(0, size, _SAMPLE_CHARS * _SAMPLE_STEP)
        sample = "".join(self.text[start : start + _SAMPLE_CHARS] for start in starts)
        matches = {needle: min(_SAMPLE_STEP * sample.count(needle), most_matches) for needle in needles}
        kept = set()
        for needle in sorted(matches, key=matches.__getitem__):
            if work > 0:
                kept.add(needle)
                work -= size + _WORK_FOR_A_MATCH * matches[needle]
        return kept

    def _size_and_work(self) -> tuple[int, int]:
        size = sum(map(len, self.texts))
        return size, _WORK_FOR_A_CHAR * max(size, _LEAST_CHARS)
