"""Awkward texts for property tests."""

import unicodedata

from hypothesis import strategies as st

PIECES = [
    "word ",
    "Word. ",
    "中文。",
    "\n",
    "\n\n",
    "# ",
    "\n## A\n",
    "\n===\n",
    "\n|-|-|\n",
    "\n第1条 ",
    "?",
    "```\n",
    "| a | b |",
    "\r\n",
    "\x00",
    "\ud83d",
    "😀",
    "\\",
    ">",
    " ",
]
piece = st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from([1, 1, 2, 30, 400]))
texts = st.lists(piece, max_size=12).map(lambda pieces: "".join(text * times for text, times in pieces))
urls = st.sampled_from([0, 30, 200, 3000]).map(lambda length: "https://example.com/" + "u" * length)
rooms = st.integers(500, 700) | st.integers(500, 9000)
notes = st.sampled_from(
    [[], ["From the cache, 1000000000 s old."], ["A note of some length, of which there are many."] * 9]
)


def assert_showable(text, max_chars):
    assert len(text) <= max_chars
    assert not {unicodedata.category(character) for character in set(text) - {"\n", "\t"}} & {"Cc", "Cs", "Zl"}
