"""A question's terms, and how often each occurs in each of a list of texts."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, pairwise, repeat
from typing import NamedTuple

from . import tuning
from .identifiers import IDENTIFIER, Identifier
from .words import UNSPACED, Word, script_of, spaced_words

# These say that something is being asked, but not what.
_ENGLISH = """a about am an and any are as at be been by can could did do does for from had has have how i if in
is it its me my of on or s should so t than that the their there these they this to was we were what
when where which who whom why will with would you your"""
_QUESTION_WORDS = frozenset(_ENGLISH.split())
_CHINESE_QUESTION_WORDS = re.compile(
    "请问|請問|什么|什麼|甚麼|怎么办|怎么样|怎么|怎麼|怎样|如何|是否|能否|哪些|哪里|哪裡|多少|为何|為何|[的了吗嗎呢吧是哪我]"
)
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_MOST_SINGLE_CHARACTERS = 60  # A longer question shares some character with every passage, so only its pairs count.
# A word that occurs more often than both of these tells little, so it is counted by its first letters alone.
_MOST_EXAMINED, _FREQUENT_WORD_SPACING = 1000, 500


class Term(NamedTuple):
    name: str
    weight: float
    counts: dict[int, float]  # By the index of the text. Texts without the term are left out.
    identifier: Identifier | None = None
    is_character: bool = False


class _Corpus:
    """Texts joined into one, so that each term needs a single search."""

    def __init__(self, texts: list[str]) -> None:
        self.text = f" {' '.join(texts)} "
        self._ends = list(accumulate(len(text) + 1 for text in texts))

    def index_at(self, position: int) -> int:
        return bisect(self._ends, position - 1)

    def count(self, positions: Iterable[int]) -> dict[int, float]:
        return dict(Counter(map(self.index_at, positions)))

    def find(self, needle: str) -> Iterator[int]:
        position = self.text.find(needle)
        while position >= 0:
            yield position
            position = self.text.find(needle, position + 1)


class Question:
    """It must not be used by two threads at once."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.identifiers = list({each.text: each for each in map(Identifier, IDENTIFIER.finditer(text))}.values())
        # The parts of a code are still words. Those of a version, flag or article would only find other ones.
        text = IDENTIFIER.sub(lambda found: found["code"] or " ", text)

        words = spaced_words(text, ascii_only=False).split()
        runs = _UNSPACED_RUN.findall(_CHINESE_QUESTION_WORDS.sub(" ", text))
        telling_words = [word for word in words if word not in _QUESTION_WORDS]
        if telling_words or runs or self.identifiers:
            words = telling_words
        else:
            runs = _UNSPACED_RUN.findall(text)
        self._words = list({word.stem: word for word in map(Word, words)}.values())
        self._ascii_only = all(map(str.isascii, words))
        self._character_pairs = list(dict.fromkeys(a + b for run in runs for a, b in pairwise(run)))
        characters = list(dict.fromkeys("".join(runs)))
        self._characters = characters if len(characters) <= _MOST_SINGLE_CHARACTERS else []

    def find_terms(self, texts: list[str]) -> list[Term]:
        terms = list(self._word_terms(texts)) if self._words else []
        for character in self._characters:
            terms.append(Term(character, tuning.CHARACTER_WEIGHT, _count_in_each(texts, character), is_character=True))
        if self._character_pairs or self.identifiers:
            corpus = _Corpus(texts)
            terms += (
                Term(pair, tuning.CHARACTER_PAIR_WEIGHT, corpus.count(corpus.find(pair)))
                for pair in self._character_pairs
            )
            terms += (
                Term(each.text, tuning.IDENTIFIER_WEIGHT, corpus.count(each.positions(corpus.text)), each)
                for each in self.identifiers
            )
        return terms

    def _word_terms(self, texts: list[str]) -> Iterator[Term]:
        """A term for each word, and one for each two words that follow each other in the question."""
        spaced = [f" {spaced_words(text, self._ascii_only)}" for text in texts]
        corpus = _Corpus(spaced)
        previous_ends: set[int] = set()
        for word in self._words:
            if corpus.text.count(word.needle) > max(_MOST_EXAMINED, len(corpus.text) // _FREQUENT_WORD_SPACING):
                yield Term(word.stem, 1, _count_in_each(spaced, word.needle))
                continue
            counts: dict[int, float] = defaultdict(float)
            ends, pairs = set(), []
            for position in corpus.find(word.needle):
                start = corpus.text.rfind(" ", 0, position + 1) + 1
                end = corpus.text.find(" ", start)
                if similarity := word.similarity(corpus.text[start:end]):
                    counts[corpus.index_at(start)] += similarity
                    ends.add(end)
                    if not previous_ends.isdisjoint(range(start - tuning.PAIR_GAP, start)):
                        pairs.append(start)
            yield Term(word.stem, 1, counts)
            if pairs:
                yield Term(f"pair ending in {word.stem}", tuning.PAIR_WEIGHT, corpus.count(pairs))
            previous_ends = ends

    def is_in_another_script(self, page: str) -> bool:
        """A few Latin words, such as an option's name, are a fair question for a page in any script."""
        asked, written = _script_shares(self.text), _script_shares(page[:: len(page) // 500 | 1])
        if not asked or not written:
            return False
        main_script = max(asked, key=asked.__getitem__)
        if main_script != "LATIN":
            return written.get(main_script, 0) < 0.01
        return (
            len(asked) == 1 and written.get("LATIN", 0) < 0.3 and (len(self.text.split()) > 2 or "LATIN" not in written)
        )


def _count_in_each(texts: list[str], needle: str) -> dict[int, float]:
    counts = list(map(str.count, texts, repeat(needle)))
    return dict(compress(enumerate(counts), counts))


def _script_shares(text: str) -> dict[str, float]:
    """One Chinese character says about as much as three letters."""
    sizes: Counter[str] = Counter()
    for character, count in Counter(filter(str.isalpha, text)).items():
        script = script_of(character)
        sizes[script] += 3 * count if script in ("CJK", "HANGUL") else count
    return {script: size / sizes.total() for script, size in sizes.items()}
