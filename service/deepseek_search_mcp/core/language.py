"""Turns a caller's language into the code for DeepSeek's `lang:`. A wrong code finds nothing, so doubt gives none."""

import re

from ..content.words import script_of
from .query import search_words

_CODES_BY_SCRIPT = {
    "LATIN": "af ca cs cy da de en es et eu fi fr ga gl hr hu id is it lt lv ms nl no pl pt ro sk sl sq sv sw tl tr vi",
    "CYRILLIC": "be bg kk mk mn ru sr uk",
    "ARABIC": "ar fa ur",
    "CJK": "ja zh",
    "DEVANAGARI": "hi mr ne",
    "BENGALI": "bn",
    "GREEK": "el",
    "HANGUL": "ko",
    "HEBREW": "he",
    "TAMIL": "ta",
    "THAI": "th",
}
_SCRIPTS = {code: script for script, codes in _CODES_BY_SCRIPT.items() for code in codes.split()}
_NAMES = (
    "english:en chinese:zh japanese:ja korean:ko french:fr german:de spanish:es portuguese:pt russian:ru italian:it"
)
_CODES_BY_NAME = dict(name.split(":") for name in f"{_NAMES} arabic:ar".split())
_KANA = re.compile("[\u3041-\u30fa]")


def language_code(language: str, query: str) -> str | None:
    """zh-CN gives zh. Latin letters contradict another script only if the query has no other letters."""
    primary = re.split("[-_]", language.strip().lower(), maxsplit=1)[0]
    code = _CODES_BY_NAME.get(primary, primary)
    words = search_words(query)
    scripts = {script_of(letter) for letter in words if letter.isalpha()}
    fits = _SCRIPTS.get(code) in (scripts - {"LATIN"} or scripts or _CODES_BY_SCRIPT)
    return code if fits and not (code == "zh" and _KANA.search(words)) else None
