"""Finds a question's terms in a text, in any script, with no word list."""

import re
import unicodedata
from itertools import chain
from operator import add

import Stemmer

# Scripts that are written without spaces (Thai, Lao, Myanmar, Khmer, kana, Han) match by characters and pairs.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\U00020000-\U000323af"
_RUN = re.compile(f"[{_UNSPACED}]+")
_MOST_CHARACTERS = 40  # a longer question shares some character with every passage, so only its pairs count
# Digits and letters of other scripts, with the vowel signs of Indic ones.
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]+|[\u0900-\u0963\u0966-\u0dff]+)+")
_ASCII_WORDS = bytes(code if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_HUMP = re.compile("[A-Z](?<=[a-z].)")
_CAMEL_PARTS = re.compile("(?<![a-z])[a-z]++(?=[A-Z])|[A-Z][a-z]++(?=[A-Z])|(?<=[a-z])[A-Z][a-z]*")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]+")
_STEMMERS = (("\u0370", "english"), ("\u0400", "greek"), ("\u0530", "russian"), ("\u0600", ""), ("\u0700", "arabic"))
_ARABIC = frozenset(map(chr, range(0x600, 0x700)))
_PREFIX = 5  # words that begin alike count for something, which serves the languages that get no stemmer


def _fold(text: str) -> str:
    if _HUMP.search(text):  # maxRetries also counts as max and retries
        text = " ".join([text, *_CAMEL_PARTS.findall(text)])
    text = text.casefold()
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


class Terms:
    """Not for two threads at once: the stemmers keep state."""

    def __init__(self, question: str) -> None:
        self._stemmers = [(below, Stemmer.Stemmer(name, 0) if name else None) for below, name in _STEMMERS]
        folded = _fold(question)
        words, runs = _WORD.findall(folded), _RUN.findall(folded)
        self.weights: dict[str, float] = {}
        for stem, prefix in map(self._forms, words):
            self.weights[stem], self.weights[prefix] = 0.6, 0.4
        characters = set("".join(runs))
        self._singles = len(characters) <= _MOST_CHARACTERS
        for run in runs:
            self.weights.update(dict.fromkeys(run, 0.5))
            self.weights.update(dict.fromkeys(map(add, run, run[1:]), 0.5))
        self._shared_runs = re.compile(f"[{''.join(characters)}]{{{2 - self._singles},}}") if runs else None
        self._initials = {word[0] for word in words}  # no other word needs stemming
        if not self._initials.isdisjoint(_ARABIC):  # where a stem may lose its first letters
            self._initials |= _ARABIC
        self._ascii = all(map(str.isascii, words))
        self._known: dict[str, tuple[str, ...]] = {}

    def find(self, text: str) -> list[str]:
        """Each term, as many times as it occurs."""
        folded = _fold(text)
        found: list[str] = []
        if self._initials:
            words = self._words(folded)
            for word in set(words).difference(self._known):
                forms = self._forms(word) if word[0] in self._initials else ()
                self._known[word] = tuple(filter(self.weights.__contains__, forms)) if forms else ()
            found += chain.from_iterable(filter(None, map(self._known.__getitem__, words)))
        if self._shared_runs:
            runs = self._shared_runs.findall(folded)
            shared = " ".join([run for run in runs if len(run) > 1])
            found += filter(self.weights.__contains__, map(add, shared, shared[1:]))
            found += "".join(runs) if self._singles else ""
        return found

    def _words(self, folded: str) -> list[str]:
        if self._ascii:  # several times as fast, and no other word could match
            return folded.encode("ascii", "replace").translate(_ASCII_WORDS).decode().split()
        return _WORD.findall(folded)

    def _forms(self, word: str) -> tuple[str, str]:
        """Marked so that they cannot be taken for each other, or for characters."""
        stem = word
        for below, stemmer in self._stemmers:
            if word < below:
                stem = stemmer.stemWord(word) if stemmer and len(word) < 40 else word
                break
        return f"={stem}", f"~{stem if word.isdecimal() else stem[:_PREFIX]}"
