"""Pure functions on a search query and its operators."""

import re

MAX_QUERY_CHARS = 128
_MOST_CHARS_READ = 16384  # Of a query that has to be shortened. It is the default limit for a whole request.
_CHARS_KEPT_FOR_WORDS = 30  # Operators are dropped rather than leave the words less room than this.

_FILTER = r"(?:OR\s+)?\(?-?(?:site|lang|after|before):\S+"
_EXCLUSION = r'-"[^"]*"|-[^\s-]\S*'
_PHRASE = r'(?:OR\s+)?"[^"]*"'
_WORD = r"(?:(?!(?<=[\u3000-\u9fff])(?:site|after|before):)\S)+"  # In Chinese, a filter may have no space before it.
_TOKEN = re.compile(rf"(?P<filter>{_FILTER})|(?P<exclusion>{_EXCLUSION})|(?P<phrase>{_PHRASE})|(?P<word>{_WORD})", re.I)
_WRITTEN_WITHOUT_SPACES = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def has_operator(query: str, name: str) -> bool:
    return re.search(rf"(?<!\S){name}:\S", query, re.IGNORECASE) is not None


def with_operator(query: str, operator: str) -> str | None:
    """The query with the operator at its end, or None if that would be too long."""
    longer = f"{query.rstrip()} {operator}"
    return longer if len(longer) <= MAX_QUERY_CHARS else None


def normal_query(query: str) -> str:
    """The same for queries that differ only in letter case or spacing. OR is an operator only in capitals."""
    return " ".join(word if word == "OR" else word.lower() for word in query.split())


def search_words(query: str) -> str:
    """What the query looks for: its words and phrases, without filters and exclusions."""
    tokens = _TOKEN.finditer(query)
    return " ".join(
        token[0].removeprefix("OR ") for token in tokens if token.lastgroup in ("word", "phrase") and token[0] != "OR"
    )


def shorten_query(query: str, limit: int = MAX_QUERY_CHARS) -> str:
    """Drops words from the end until the query fits, and keeps its operators."""
    tokens = list(_TOKEN.finditer(query, 0, _MOST_CHARS_READ))
    words = [token for token in tokens if token.lastgroup == "word"]
    kept: dict[int, str] = {}  # By position in the query.
    room = limit + 1  # Each token is counted with a space after it.

    reserved = min(_CHARS_KEPT_FOR_WORDS, sum(len(word[0]) + 1 for word in words))
    for kind in ("filter", "phrase", "exclusion"):
        for token in (token for token in tokens if token.lastgroup == kind):
            if len(token[0]) + 1 <= room - reserved:
                kept[token.start()] = token[0]
                room -= len(token[0]) + 1
            elif kind == "phrase":  # Its words are still worth searching for.
                words += _TOKEN.finditer(query, query.index('"', token.start()) + 1, token.end() - 1)

    for number, word in enumerate(sorted(words, key=re.Match.start)):
        if len(word[0]) + 1 > room:
            if room > 1 and (number == 0 or _WRITTEN_WITHOUT_SPACES.search(word[0])):
                kept[word.start()] = word[0][: room - 1]
            break
        kept[word.start()] = word[0]
        room -= len(word[0]) + 1
    shortened = " ".join(text for _, text in sorted(kept.items())).removeprefix("OR ").removesuffix(" OR")
    return shortened or shorten_at_word(query, limit)


def shorten_at_word(text: str, limit: int) -> str:
    """Cuts at the last space before the limit, unless that would lose more than half."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit + 1)
    return text[: limit if space < 0 else space]
