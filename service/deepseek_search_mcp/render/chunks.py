"""The parts of one text that answer a query, for APIs that give each result a field of plain text."""

from collections.abc import Sequence

from ..content.choice import Choice
from ..content.pool import OMITTED_KEY, Pool
from ..content.question import Question
from ..content.rank import rank
from ..content.sections import Document
from ..content.split import split
from ..core.results import Hit
from .hits import source_of

CHUNK_CHARS = 500
_BETWEEN_CHUNKS = " [...] "  # As Tavily joins them.


def best_sentences(hit: Hit, question: Question, max_chars: int) -> str:
    """They are chosen as for the `search` tool, from this hit alone."""
    pool = Pool.of([source_of(hit, hit.title.replace("\0", ""))], question, max_chars * 3 // 4)
    choice = Choice(pool)
    choice.fill(max_chars)
    return choice.text(pool.hits[0].summary)


def hit_chunks(hit: Hit, question: Question, most: int) -> str:
    pool = Pool.of([source_of(hit)], question, CHUNK_CHARS)
    units = ["" if key == OMITTED_KEY else unit for unit, key in zip(pool.units, pool.keys, strict=True)]
    return _chunks(units, pool.scores, most)


def page_chunks(text: str, question: Question, most: int) -> str:
    document = Document(text)
    passages = split(document, CHUNK_CHARS)
    scores = rank(document, passages, question).scores if passages else []
    return _chunks([text[passage.start : passage.end] for passage in passages], scores, most)


def _chunks(units: list[str], scores: Sequence[float], most: int) -> str:
    """Each grows from the best unit that is left, towards its better neighbour. An empty unit is a gap."""
    taken: set[int] = set()
    chunks: dict[int, str] = {}
    for best in sorted(range(len(units)), key=scores.__getitem__, reverse=True):
        if len(chunks) == most:
            break
        if best in taken or not units[best].strip():
            continue
        first = last = best
        text = units[best]
        while neighbours := [
            index
            for index in (last + 1, first - 1)
            if 0 <= index < len(units) and index not in taken and 0 < len(units[index]) <= CHUNK_CHARS - len(text)
        ]:
            index = max(neighbours, key=scores.__getitem__)
            first, last = min(first, index), max(last, index)
            text = text + units[index] if index == last else units[index] + text
        taken.update(range(first, last + 1))
        chunks[first] = text.strip().replace(_BETWEEN_CHUNKS, " […] ")
    return _BETWEEN_CHUNKS.join(text for _, text in sorted(chunks.items()))
