"""Words in any script: how text is normalised, and which words count as the same."""

import re
import unicodedata
from os.path import commonprefix

import Stemmer

from . import tuning

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, so they match by characters and pairs instead.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\U00020000-\U000323af"
# Beyond ASCII, all but the letters and digits of the other scripts and the vowel signs of the Indic ones.
_NO_WORD = re.compile(rf"[^\x00-\x7f](?:(?<![\w\u0900-\u0963\u0966-\u0dff])|(?<=[{UNSPACED}]))[{UNSPACED}]*+")
_ASCII_WORD_BYTES = b"\0" + bytes(code if bytes([code]).isalnum() else 32 for code in range(1, 256)).lower()
_UTF8_WORD_BYTES = _ASCII_WORD_BYTES[:128] + bytes(range(128, 256))
_LOWER_THEN_UPPER = re.compile("[A-Z](?<=[a-z].)")
_CAMEL_CASE_PARTS = re.compile("(?<![a-z])[a-z]++(?=[A-Z])|[A-Z][a-z]++(?=[A-Z])|(?<=[a-z])[A-Z][a-z]*")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]+")
# From a character that may fold to an ASCII letter or digit, to the end of its text.
_TO_FOLD = re.compile("[\xaa-\u036f\u1d00-\u1eff\u2070-\u218f\ufb00-\ufb06\uff10-\uff19\uff21-\uff5a][^\0]*")
_TEXTS_AT_ONCE = 500  # Fewer calls take less time, and longer texts more memory.
_STEMMERS = {"LATIN": "english", "GREEK": "greek", "CYRILLIC": "russian", "ARABIC": "arabic"}
_PLURAL_OF_INITIALS = re.compile("[b-df-hj-np-tv-xz]{2}[b-hj-np-rtv-xz]s")  # Stemmers miss "CVEs" and "RFCs".
_PREFIX_CHARS = 5
_BEGINNING_CHARS = 6
_SEPARATOR = "\0"  # Clean text never holds it.


def script_of(character: str) -> str:
    """The first word of its Unicode name, such as LATIN. Chinese and Japanese characters are all CJK."""
    name = unicodedata.name(character, "").removeprefix("FULLWIDTH ").partition(" ")[0]
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name


def spaced_words(text: str, ascii_only: bool) -> str:
    """The text's words in lower case without accents, and only spaces between them.

    `ascii_only` is several times as fast, and enough if no other word is looked for.
    """
    return spaced_texts([text.replace(_SEPARATOR, " ")], ascii_only)[0]


def spaced_texts(texts: list[str], ascii_only: bool, split_camel_case: bool = True) -> list[str]:
    """As `spaced_words`, with a space at each end. The texts must be clean."""
    spaced: list[str] = []
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = texts[first : first + _TEXTS_AT_ONCE]
        text = f" {_SEPARATOR} ".join(["", *(map(_with_camel_case_parts, batch) if split_camel_case else batch), ""])
        if not text.isascii():
            text = _TO_FOLD.sub(lambda found: _folded(found[0]), text) if ascii_only else _folded(text)
        if ascii_only:
            text = text.encode("ascii", "replace").translate(_ASCII_WORD_BYTES).decode()
        else:
            text = _NO_WORD.sub(" ", text).encode().translate(_UTF8_WORD_BYTES).decode()
        spaced += text.split(_SEPARATOR)[1:-1]
    return spaced


def _with_camel_case_parts(text: str) -> str:
    """maxRetries also counts as "max" and "retries"."""
    return " ".join([text, *_CAMEL_CASE_PARTS.findall(text)]) if _LOWER_THEN_UPPER.search(text) else text


def _folded(text: str) -> str:
    """U+FDFA is left out because it stands for a phrase of 18 characters."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("\ufdfa", " ").casefold()))


class Word:
    """One word of a question. It must not be used by two threads at once, because the stemmer keeps state."""

    def __init__(self, word: str) -> None:
        language = _STEMMERS.get(script_of(word[0])) if word.isalpha() and len(word) < 40 else None
        self._stemmer = Stemmer.Stemmer(language, 0) if language else None
        self._is_number = not word.isalpha() and word.isascii()
        self._similarities: dict[str, float] = {}
        self.stem = self._stem(word)
        # `needle` is text that every form of the word contains. Only Arabic's forms differ at the start.
        common = self.stem if word.startswith(self.stem) else commonprefix([word, self.stem])  # noqa: RUF071 (no paths)
        root = common[:_PREFIX_CHARS]
        self.needle = self.stem if language == "arabic" else f" {root if len(root) > 1 else word}"
        # `beginning` finds the word's forms with no stemmer, and few other words.
        is_whole = self._is_number or (len(word) < 3 and word.isascii())
        longer = f" {common[:_BEGINNING_CHARS]}"
        self.beginning = f" {word} " if is_whole else longer if language and len(longer) > 5 else self.needle
        if language == "arabic":
            self.beginning = self.needle

    def similarity(self, other: str) -> float:
        """1 for a form of the same word, less for a word that only begins alike, and otherwise 0."""
        if other not in self._similarities:
            stem = self._stem(other)
            begins_alike = not self._is_number and stem[:_PREFIX_CHARS] == self.stem[:_PREFIX_CHARS]
            self._similarities[other] = 1.0 if stem == self.stem else tuning.BEGINS_ALIKE * begins_alike
        return self._similarities[other]

    def _stem(self, word: str) -> str:
        if len(word) == 4 and _PLURAL_OF_INITIALS.fullmatch(word):
            return word[:-1]
        return str(self._stemmer.stemWord(word)) if self._stemmer and len(word) < 40 else word
