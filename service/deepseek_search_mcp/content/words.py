"""Words in any script: how text is normalised, and which words count as the same."""

import re
import unicodedata
from os.path import commonprefix

import Stemmer

from . import tuning

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, so they match by characters and pairs instead.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\U00020000-\U000323af"
# Letters and digits of all other scripts, with the vowel signs of the Indic ones.
_WORD = re.compile(rf"(?:[^\W_{UNSPACED}]+|[\u0900-\u0963\u0966-\u0dff]+)+")
_ASCII_WORD_BYTES = bytes(ord(chr(code).lower()) if chr(code).isalnum() and code < 128 else 32 for code in range(256))
_LOWER_THEN_UPPER = re.compile("[A-Z](?<=[a-z].)")
_CAMEL_CASE_PARTS = re.compile("(?<![a-z])[a-z]++(?=[A-Z])|[A-Z][a-z]++(?=[A-Z])|(?<=[a-z])[A-Z][a-z]*")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]+")
_NEEDS_FOLDING = re.compile("[\xaa-\u1fff\u2070-\u218f\uac00-\ud7af\uf900-\ufdff\uff10-\uff19\uff21-\uff5a]")
_STEMMERS = {"LATIN": "english", "GREEK": "greek", "CYRILLIC": "russian", "ARABIC": "arabic"}
_PREFIX_CHARS = 5


def script_of(character: str) -> str:
    """The first word of its Unicode name, such as LATIN. Chinese and Japanese characters are all CJK."""
    name = unicodedata.name(character, "").removeprefix("FULLWIDTH ").partition(" ")[0]
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name


def spaced_words(text: str, ascii_only: bool) -> str:
    """The text's words in lower case without accents, and only spaces between them.

    `ascii_only` is several times as fast, and enough if no other word is looked for.
    """
    if _LOWER_THEN_UPPER.search(text):  # maxRetries also counts as "max" and "retries".
        text = " ".join([text, *_CAMEL_CASE_PARTS.findall(text)])
    if not text.isascii() and (not ascii_only or _NEEDS_FOLDING.search(text)):
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    if ascii_only:
        return text.encode("ascii", "replace").translate(_ASCII_WORD_BYTES).decode()
    return " ".join(_WORD.findall(text.lower()))


class Word:
    """One word of a question. It must not be used by two threads at once, because the stemmer keeps state."""

    def __init__(self, word: str) -> None:
        language = _STEMMERS.get(script_of(word[0])) if word.isalpha() and len(word) < 40 else None
        self._stemmer = Stemmer.Stemmer(language, 0) if language else None
        self._is_number = not word.isalpha() and word.isascii()
        self._similarities: dict[str, float] = {}
        self.stem = self._stem(word)
        # `needle` is text that every form of the word contains. Only Arabic's forms differ at the start.
        root = commonprefix([word, self.stem])[:_PREFIX_CHARS]  # noqa: RUF071 (these are not paths)
        self.needle = self.stem if language == "arabic" else f" {root if len(root) > 1 else word}"

    def similarity(self, other: str) -> float:
        """1 for a form of the same word, less for a word that only begins alike, and otherwise 0."""
        if other not in self._similarities:
            stem = self._stem(other)
            begins_alike = not self._is_number and stem[:_PREFIX_CHARS] == self.stem[:_PREFIX_CHARS]
            self._similarities[other] = 1.0 if stem == self.stem else tuning.BEGINS_ALIKE * begins_alike
        return self._similarities[other]

    def _stem(self, word: str) -> str:
        return str(self._stemmer.stemWord(word)) if self._stemmer and len(word) < 40 else word
