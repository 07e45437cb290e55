"""The sentences of all of a search's hits, scored against each other."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, count, repeat
from operator import truediv
from typing import NamedTuple

from . import tuning
from .question import Question
from .sentences import comparison_keys, split_sentences

OMITTED = "...\n"  # DeepSeek's own mark for a gap in a summary.
OMITTED_KEY = b"..."  # Its comparison key.
_TITLE_END = re.compile(r"\.?$| [-|–—·(]| ?[|｜_]|-(?![a-z0-9])")
_TELLING_MARKS = re.compile(r"(?<=\w)(?:#|[*_]+(?=\w))|>|(?<!\S)-\w\b")  # Keys lack them, as in C#, 2**3, >= and -D.
_MOST_PARTS_SOUGHT = 100
_LEAST_REPEAT_BYTES = 24  # Shorter units, such as headings and labels, are alike by chance.
_LEAST_SNIPPET_BYTES = 6


class Source(NamedTuple):
    """One hit's clean texts."""

    title: str
    summary: str
    snippet: str
    page: str
    relevance: float | None


@dataclass(slots=True)
class PooledHit:
    summary: range  # Indexes into the pool.
    page: range
    repeats: int | None = None  # The earlier hit that has most of this one's text.


@dataclass
class Pool:
    """The lists are by unit, in the order of the hits and of their texts."""

    longest: int  # The most characters in a unit.
    hits: list[PooledHit] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    keys: list[bytes] = field(default_factory=list)
    hit_of: list[int] = field(default_factory=list)
    original: list[int] = field(default_factory=list)  # The first unit that says the same.
    scores: list[float] = field(default_factory=list)
    _in_snippet: dict[int, float] = field(default_factory=dict)  # What each unit gains by that.

    @classmethod
    def of(cls, sources: Sequence[Source], question: Question, longest: int) -> "Pool":
        pool = cls(longest)
        for source in sources:
            pool._add(source)
        pool._find_repeats()
        pool._score(question, sources)
        return pool

    def _score(self, question: Question, sources: Sequence[Source]) -> None:
        """Until now, the scores held what is known without the query."""
        matches = [0.0] * len(self.units)
        for weight, holders in question.find_holders(self.units):
            worth = weight * math.log((len(self.units) + 1) / (len(holders) + 0.5)) ** tuning.RARITY_POWER
            for index in holders:
                matches[index] += worth
        scale = (tuning.UNSPACED_MATCH if question.is_unspaced else 1) / (max(matches, default=0) or 1)
        best = max((source.relevance or 0 for source in sources), default=0)
        relevances = [
            (source.relevance / best) ** tuning.RELEVANCE_POWER if source.relevance and best else 1.0
            for source in sources
        ]
        # A hit with a good match is about the question, so its other sentences are worth more too.
        weights = [
            relevance * (tuning.WITHOUT_MATCH + scale * max(matches[hit.summary.start : hit.page.stop], default=0))
            for hit, relevance in zip(self.hits, relevances, strict=True)
        ]
        after, before, usual = tuning.AFTER_SENTENCE_WEIGHT, tuning.BEFORE_SENTENCE_WEIGHT, tuning.SENTENCE_CHARS
        self.scores = [
            weights[hit] * (prior + scale * (own + after * previous + before * following)) / (1 + len(unit) / usual)
            for hit, unit, prior, own, previous, following in zip(
                self.hit_of, self.units, self.scores, matches, [0.0, *matches], [*matches[1:], 0.0], strict=False
            )
        ]
        for index, bonus in self._in_snippet.items():
            self.scores[index] += relevances[self.hit_of[index]] * bonus
        for hit in (hit for hit in self.hits if hit.repeats is not None):  # What its snippet marks is told elsewhere.
            for index in range(hit.summary.start, hit.page.stop):
                self.scores[self.original[index]] = max(self.scores[self.original[index]], self.scores[index])

    def _add(self, source: Source) -> None:
        summary = split_sentences(f"{source.summary}\n", self.longest)
        page = split_sentences(f"{source.page}\n", self.longest) if source.page else []
        parts = map(str.strip, f" {source.snippet} ".replace(" … ", " ... ").split(" ... "))
        snippet = split_sentences("\n\n".join(parts), self.longest)
        title, *keys = comparison_keys([source.title, *summary, *page, *snippet])
        summary_keys, page_keys = keys[: len(summary)], keys[len(summary) : len(summary) + len(page)]
        snippet_keys = keys[len(summary) + len(page) :]
        for units, their_keys in (summary, summary_keys), (page, page_keys):
            if len(units) > 1 and _is_title(units[0], source.title):
                del units[0], their_keys[0]
        priors = _openings(summary)
        if page:
            # The page keeps the sentences that both have, so that it can be shown whole.
            known = dict(zip(summary_keys, priors, strict=False))
            in_page = [known[key] + tuning.IN_SUMMARY if key in known else 0 for key in page_keys]
            page_priors = list(map(max, _openings(page), in_page))
            summary, summary_keys = _not_in_page(summary, summary_keys, page_keys)
            priors = [known.get(key, 0) + tuning.IN_SUMMARY for key in summary_keys] + page_priors
        if snippet:
            bonus = tuning.IN_SNIPPET * min(1, tuning.SNIPPET_CHARS / len(source.snippet))
            holders, new = _place_snippet(snippet_keys, [*summary_keys, *page_keys, title])
            for index in holders - {len(priors)}:  # That one is the title.
                self._in_snippet[len(self.units) + index + 2 * len(new) * (index >= len(summary))] = bonus
            for index in new:  # A snippet can hold words that the summary lacks.
                self._in_snippet[len(self.units) + len(summary) + 1] = bonus
                priors[len(summary) : len(summary)] = 0, 0
                summary[-1:] = [*(unit.rstrip() + "\n" for unit in summary[-1:]), OMITTED, snippet[index]]
                summary_keys += OMITTED_KEY, snippet_keys[index]
        first, middle = len(self.units), len(self.units) + len(summary)
        self.units += summary + page
        self.keys += summary_keys + page_keys
        self.scores += priors
        self.hit_of += [len(self.hits)] * len(priors)
        self.hits.append(PooledHit(range(first, middle), range(middle, len(self.units))))

    def _find_repeats(self) -> None:
        first: dict[bytes, int] = {}
        self.original = list(map(first.setdefault, self.keys, count()))
        if len(first) == len(self.keys):
            return
        repeated: Counter[tuple[int, int]] = Counter()
        for index in [index for index, original in enumerate(self.original) if index != original]:
            unit, earlier_unit = self.units[index], self.units[self.original[index]]
            is_same = unit == earlier_unit or _marks(unit) == _marks(earlier_unit)
            if not is_same or len(self.keys[index]) < _LEAST_REPEAT_BYTES or "|" in unit:  # A row needs its own table.
                self.original[index] = index
            else:
                repeated[self.hit_of[index], self.hit_of[self.original[index]]] += len(self.keys[index])
        for (later, earlier), size in reversed(repeated.most_common()):
            hit = self.hits[later]
            if later != earlier and 2 * size >= sum(map(len, self.keys[hit.summary.start : hit.page.stop])):
                hit.repeats = earlier


def _is_title(unit: str, title: str) -> bool:
    """A title often ends with its site's name."""
    words, title = unit.strip("#* \n.。").lower(), title.lower()
    return bool(words) and title.startswith(words) and _TITLE_END.match(title, len(words)) is not None


def _marks(unit: str) -> list[str]:
    return _TELLING_MARKS.findall(unit.lstrip("#> "))


def _openings(units: list[str]) -> list[float]:
    starts = accumulate(map(len, units), initial=tuning.OPENING_CHARS)
    return list(map(truediv, repeat(tuning.OPENING_WEIGHT * tuning.OPENING_CHARS, len(units)), starts))


def _not_in_page(units: list[str], keys: list[bytes], page_keys: list[bytes]) -> tuple[list[str], list[bytes]]:
    """What a summary has beyond its page, with a mark wherever something was taken out between two units."""
    whole, page = set(page_keys), b" ".join(page_keys)
    kept: list[tuple[str, bytes]] = []
    last = -1
    for index, key in enumerate(keys):
        # A summary can start or end in the middle of a sentence, or make a list item of two.
        is_edge = index in (0, len(keys) - 1) or OMITTED_KEY in (keys[index - 1], keys[index + 1])
        may_be_part = index < _MOST_PARTS_SOUGHT and (is_edge or len(key) >= _LEAST_REPEAT_BYTES)
        if key not in whole and key != OMITTED_KEY and not (may_be_part and key.lstrip(b"-+ ") in page):
            if kept and last != index - 1:
                kept[-1:] = (kept[-1][0].rstrip() + "\n", kept[-1][1]), (OMITTED, OMITTED_KEY)
            kept.append((units[index], key))
            last = index
    return [unit for unit, _ in kept], [key for _, key in kept]


def _place_snippet(snippet_keys: list[bytes], keys: list[bytes]) -> tuple[set[int], list[int]]:
    """The units that hold a part of the snippet, and the parts of the snippet that no unit holds."""
    holders, new = set(), []
    for index, key in enumerate(snippet_keys[: tuning.MOST_SNIPPET_PARTS]):
        if key in keys:
            holders.add(keys.index(key))
        elif len(key := key.rstrip(b".")) >= _LEAST_SNIPPET_BYTES:
            text = b"\0".join(keys)
            if (position := text.find(key)) >= 0:
                holders.add(text.count(0, 0, position))
            elif key.replace(b" ", b"") not in text.translate(None, b" \0"):
                new.append(index)
    return holders, new
