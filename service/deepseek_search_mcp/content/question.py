"""A question's terms, and how often each occurs in each of a list of texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from . import tuning
from .corpus import Corpus
from .identifiers import IDENTIFIER, Identifier, find_identifiers
from .words import UNSPACED, Word, script_of, spaced_texts, spaced_words

# These say that something is being asked, but not what.
_ENGLISH = """a about am an and any are as at be been by can could did do does for from had has have how i if in
is it its me my of on or s should so t than that the their there these they this to was we were what
when where which who whom why will with would you your"""
_QUESTION_WORDS = frozenset(_ENGLISH.split())
_GENERAL = """add all also available best change configuration configure create default different disable doing enable
example file find get give go happen info information just know list long make many maximum mean minimum much name need
new no not number one only option other out page run set setting setup show some support take tell time type up use
value version want way work"""
_GENERAL_STEMS = frozenset(Word(word).stem for word in _GENERAL.split())
_AROUND_A_NAME = re.compile(r"[\s`'*]*(?:\(\)|=\S*)?[\s`'*?？]*")
_CHINESE_QUESTION_WORDS = re.compile(
    "请问|請問|什么|什麼|甚麼|怎么办|怎么样|怎么|怎麼|怎样|如何|是否|能否|哪些|哪里|哪裡|多少|为何|為何|[的了吗嗎呢吧是哪我]"
)
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_MOST_SINGLE_CHARACTERS = 60  # A longer question shares some character with every passage, so only its pairs count.
_MOST_CHARS_WITH_CAMEL_CASE = 700_000  # In a longer page, maxRetries is one word. Splitting all could cost too much.
# A word that occurs more often than both of these tells little, so it is counted by its first letters alone.
_MOST_EXAMINED, _FREQUENT_WORD_SPACING = 1000, 500


class Term(NamedTuple):
    name: str
    weight: float
    counts: dict[int, float]  # By the index of the text. Texts without the term are left out.
    identifier: Identifier | None = None
    is_character: bool = False
    is_telling: bool = False  # It may say what is asked about, as a word such as "use" cannot.
    is_word_pair: bool = False


class Question:
    """It must not be used by two threads at once."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.identifiers = list({each.text: each for each in map(Identifier.of, IDENTIFIER.finditer(text))}.values())
        # The parts of a code or name are still words. Those of a version, flag or article would only find other ones.
        text = IDENTIFIER.sub(lambda found: found["code"] or found["name"] or " ", text)

        words = spaced_words(text, ascii_only=False).split()
        runs = _UNSPACED_RUN.findall(_CHINESE_QUESTION_WORDS.sub(" ", text))
        telling_words = [word for word in words if word not in _QUESTION_WORDS]
        if telling_words or runs or self.identifiers:
            words = telling_words
        else:
            runs = _UNSPACED_RUN.findall(text)
        self._words = list({word.stem: word for word in map(Word, words)}.values())
        self._ascii_only = all(map(str.isascii, words))
        pairs = dict.fromkeys((a + b for run in runs for a, b in pairwise(run)), tuning.CHARACTER_PAIR_WEIGHT)
        characters = dict.fromkeys("".join(runs), tuning.CHARACTER_WEIGHT)
        self._unspaced = (characters if len(characters) <= _MOST_SINGLE_CHARACTERS else {}) | pairs

    @property
    def is_unspaced(self) -> bool:
        return bool(self._unspaced)

    @property
    def only_name(self) -> Identifier | None:
        """The name or flag that is the whole question."""
        if len(self.identifiers) != 1 or not (name := self.identifiers[0]).can_have_entry:
            return None
        return name if _AROUND_A_NAME.fullmatch(self.text.replace(name.text, "", 1)) else None

    def find_terms(self, texts: list[str]) -> list[Term]:
        corpus = Corpus(texts)
        split_camel_case = sum(map(len, texts)) < _MOST_CHARS_WITH_CAMEL_CASE
        spaced = Corpus(spaced_texts(texts if self._words else [], self._ascii_only, split_camel_case))
        terms = list(self._word_terms(spaced))
        for needle in filter(corpus.affordable(self._unspaced).__contains__, self._unspaced):
            is_frequent = len(needle) == 1 or corpus.text.count(needle) > len(texts)
            counts = corpus.count_in_each(needle) if is_frequent else corpus.count(corpus.find(needle))
            terms.append(Term(needle, self._unspaced[needle], counts, None, len(needle) == 1, len(needle) > 1))
        for identifier, positions in find_identifiers(self.identifiers, corpus):
            terms.append(
                Term(identifier.text, tuning.IDENTIFIER_WEIGHT, corpus.count(positions), identifier, is_telling=True)
            )
        return terms

    def find_holders(self, texts: list[str]) -> Iterator[tuple[float, list[int]]]:
        """Each term's weight, with the texts that hold it. It is for single sentences, where counts say nothing more.

        A word is known by its beginning alone, which makes this several times as fast as `find_terms`.
        """
        corpus = Corpus(texts)
        if self._words:
            spaced = Corpus(spaced_texts(texts, self._ascii_only, split_camel_case=False))
            for needle in sorted(spaced.affordable({word.beginning for word in self._words})):
                yield 1, spaced.holders(needle)
        for needle in filter(corpus.affordable(self._unspaced).__contains__, self._unspaced):
            yield self._unspaced[needle], corpus.holders(needle)
        for _, positions in find_identifiers(self.identifiers, corpus):
            yield tuning.IDENTIFIER_WEIGHT, list(corpus.count(positions))

    def _word_terms(self, corpus: Corpus) -> Iterator[Term]:
        """A term for each word, and one for each two words that follow each other in the question."""
        previous_ends: set[int] = set()
        affordable = corpus.affordable([word.needle for word in self._words])
        for word in (word for word in self._words if word.needle in affordable):
            if (occurrences := corpus.text.count(word.needle)) > max(
                _MOST_EXAMINED, len(corpus.text) // _FREQUENT_WORD_SPACING
            ):
                yield Term(word.stem, 1, corpus.count_in_each(word.needle), is_telling=word.stem not in _GENERAL_STEMS)
                continue
            counts: dict[int, float] = defaultdict(float)
            ends, pairs = set(), []
            for position in islice(corpus.find(word.needle), occurrences):
                start = corpus.text.rfind(" ", 0, position + 1) + 1
                end = corpus.text.find(" ", start)
                if similarity := word.similarity(corpus.text[start:end]):
                    counts[corpus.index_at(start)] += similarity
                    ends.add(end)
                    if not previous_ends.isdisjoint(range(start - tuning.PAIR_GAP, start)):
                        pairs.append(start)
            yield Term(word.stem, 1, counts, is_telling=word.stem not in _GENERAL_STEMS)
            if pairs:
                yield Term(f"pair ending in {word.stem}", tuning.PAIR_WEIGHT, corpus.count(pairs), is_word_pair=True)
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


def _script_shares(text: str) -> dict[str, float]:
    """One Chinese character says about as much as three letters."""
    sizes: Counter[str] = Counter()
    for character, count in Counter(filter(str.isalpha, text)).items():
        script = script_of(character)
        sizes[script] += 3 * count if script in ("CJK", "HANGUL") else count
    return {script: size / sizes.total() for script, size in sizes.items()}
