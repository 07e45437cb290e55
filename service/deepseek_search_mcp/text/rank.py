"""Chooses the passages of a page that answer a question: BM25 over passages and their paragraphs."""

import math
from collections import Counter
from collections.abc import Callable

from .split import Passage, split
from .terms import Terms

_SATURATION, _LENGTH_PENALTY = 1.2, 0.5
_PARAGRAPH_WEIGHT = 1.0  # an answer often stands a sentence or two from the words that were asked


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
    if not passages:
        return []
    headings = {heading: terms.count(heading) for heading in {passage.heading for passage in passages}}
    counts = [terms.count(text[passage.start : passage.end]) for passage in passages]
    paragraph_counts: list[Counter[str]] = [Counter() for _ in range(passages[-1].paragraph + 1)]
    paragraph_lengths = [0] * len(paragraph_counts)
    for passage, count in zip(passages, counts, strict=True):
        if not paragraph_lengths[passage.paragraph]:
            paragraph_counts[passage.paragraph].update(headings[passage.heading])
        paragraph_counts[passage.paragraph].update(count)
        paragraph_lengths[passage.paragraph] += passage.end - passage.start
    own = _bm25(counts, [passage.end - passage.start for passage in passages], terms.weights)
    around = _bm25(paragraph_counts, paragraph_lengths, terms.weights)
    return [score + _PARAGRAPH_WEIGHT * around[passage.paragraph] for score, passage in zip(own, passages, strict=True)]


def _bm25(counts: list[Counter[str]], lengths: list[int], weights: dict[str, float]) -> list[float]:
    holders = Counter(term for count in counts for term in count)
    worth = {
        term: weights[term] * math.log(1 + (len(counts) - held + 0.5) / (held + 0.5)) for term, held in holders.items()
    }
    mean = sum(lengths) / len(lengths)
    scores = []
    for count, length in zip(counts, lengths, strict=True):
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / mean)
        scores.append(sum([worth[term] * times / (times + damping) for term, times in count.items()]))
    return scores
