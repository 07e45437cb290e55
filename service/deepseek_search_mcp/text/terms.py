"""Counts a question's terms in a text, in any script, with no word list."""

import re
import unicodedata
from collections import Counter
from itertools import chain
from operator import add

import Stemmer

# Scripts that are written without spaces (Thai, Lao, Myanmar, Khmer, kana, Han) match by characters and pairs.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\U00020000-\U000323af"
_RUN = re.compile(f"[{_UNSPACED}]+")
# Digits and letters of other scripts, with the vowel signs of Indic ones.
_WORD = re.compile(rf"[0-9]+|(?:[^\W\d_{_UNSPACED}]+|[\u0900-\u0963\u0966-\u0dff]+)+|\d+")
_ASCII_WORD = re.compile("[0-9]+|[a-z]+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]+")
_STEMMERS = (("\u0370", "english"), ("\u0400", "greek"), ("\u0530", "russian"), ("\u0600", ""), ("\u0700", "arabic"))
_PREFIX = 5  # words that begin alike count for something, which serves the languages that get no stemmer


def _fold(text: str) -> str:
    text = text.casefold()
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def _words(folded: str) -> list[str]:
    return (_ASCII_WORD if folded.isascii() else _WORD).findall(folded)


class Terms:
    """Not for two threads at once: the stemmers keep state."""

    def __init__(self, question: str) -> None:
        self._stemmers = [(below, Stemmer.Stemmer(name, 0) if name else None) for below, name in _STEMMERS]
        folded = _fold(question)
        self.weights: dict[str, float] = {}
        for word in _words(folded):
            stem, prefix = self._forms(word)
            self.weights[stem], self.weights[prefix] = 0.6, 0.4
        runs = _RUN.findall(folded)
        for run in runs:
            self.weights.update(dict.fromkeys(run, 0.5))
            self.weights.update(dict.fromkeys(map(add, run, run[1:]), 0.5))
        self._shared_runs = re.compile(f"[{''.join(set(''.join(runs)))}]+") if runs else None
        self._initials = {word[0] for word in _words(folded)}
        self._known: dict[str, tuple[str, ...]] = {}

    def count(self, text: str) -> Counter[str]:
        folded = _fold(text)
        counts: Counter[str] = Counter()
        if self._initials:
            words = _words(folded)
            for word in set(words).difference(self._known):
                forms = self._forms(word) if word[0] in self._initials else ()
                self._known[word] = tuple(filter(self.weights.__contains__, forms)) if forms else ()
            counts.update(chain.from_iterable(map(self._known.__getitem__, words)))
        if self._shared_runs:
            shared = " ".join(self._shared_runs.findall(folded))
            counts.update(filter(self.weights.__contains__, chain(shared, map(add, shared, shared[1:]))))
        return counts

    def _forms(self, word: str) -> tuple[str, str]:
        """Marked so that they cannot be taken for each other, or for characters."""
        stem = word
        for below, stemmer in self._stemmers:
            if word < below:
                stem = stemmer.stemWord(word) if stemmer and len(word) < 40 else word
                break
        return f"={stem}", f"~{stem if word.isdecimal() else stem[:_PREFIX]}"
