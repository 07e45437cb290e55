"""Chooses the passages of a page that answer a question: BM25 over passages and their paragraphs."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import chain

from .split import Passage, split
from .terms import Terms

_SATURATION, _LENGTH_PENALTY = 1.2, 0.75
_NEIGHBOUR_WEIGHT = 0.2  # a paragraph is likelier to be on the subject when those beside it are


def best_passages(text: str, terms: Terms, room: int, lead_in: Callable[[Passage], str]) -> list[Passage]:
    """In page order, neighbours joined. They fit in `room` together with each one's `lead_in`."""
    # A lead-in is left room for, as far as that leaves room for text.
    passages = split(text, max(room - 120, room // 2, 1))
    scores = _score(text, passages, terms)
    chosen: set[int] = set()
    for index in sorted(range(len(passages)), key=scores.__getitem__, reverse=True):
        passage = passages[index]
        if scores[index] <= 0:
            break
        cost = passage.end - passage.start
        if cost > room + 120:
            continue
        cost += 0 if index - 1 in chosen else len(lead_in(passage))
        cost -= len(lead_in(passages[index + 1])) if index + 1 in chosen else 0
        if cost <= room:
            chosen.add(index)
            room -= cost
    joined: list[Passage] = []
    for index in sorted(chosen):
        if index - 1 in chosen:
            joined[-1].end = passages[index].end
        else:
            joined.append(passages[index])
    return joined


def _score(text: str, passages: list[Passage], terms: Terms) -> list[float]:
    """A passage's own score plus its paragraph's: an answer often stands a sentence or two from the words asked."""
    found = [terms.find(text[passage.start : passage.end]) for passage in passages]
    headings = {heading: terms.find(heading) for heading in {passage.heading for passage in passages}}
    lengths = [passage.end - passage.start for passage in passages]
    paragraphs: list[list[str]] = []
    paragraph_lengths: list[int] = []
    for passage, its_terms, length in zip(passages, found, lengths, strict=True):
        if passage.paragraph == len(paragraphs):
            paragraphs.append(headings[passage.heading] + its_terms)
            paragraph_lengths.append(length)
        else:
            paragraphs[-1] += its_terms
            paragraph_lengths[-1] += length
    own = _bm25(found, lengths, terms.weights)
    around = _bm25(paragraphs, paragraph_lengths, terms.weights)
    beside = [_NEIGHBOUR_WEIGHT * (a + b) for a, b in zip([0.0, *around], [*around[1:], 0.0], strict=False)]
    context = [score and score + bonus for score, bonus in zip(around, beside, strict=False)]
    return [score + context[passage.paragraph] for score, passage in zip(own, passages, strict=True)]


def _bm25(documents: list[list[str]], lengths: list[int], weights: dict[str, float]) -> list[float]:
    counts = {index: Counter(terms) for index, terms in enumerate(documents) if terms}
    worth = {
        term: weights[term] * math.log(1 + (len(documents) - holders + 0.5) / (holders + 0.5))
        for term, holders in Counter(chain.from_iterable(counts.values())).items()
    }
    scores, total = [0.0] * len(documents), sum(lengths)
    for index, count in counts.items():
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths[index] * len(lengths) / total)
        scores[index] = sum([worth[term] * times / (times + damping) for term, times in count.items()])
    return scores
