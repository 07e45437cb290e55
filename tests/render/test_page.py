import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepseek_search_mcp.content.clean import clean
from deepseek_search_mcp.core.results import Page
from deepseek_search_mcp.render.page import render_page
from tests.support.texts import assert_showable, notes, rooms, texts, urls

pages = st.builds(Page, texts, texts.map(clean).filter(bool), st.booleans())


@given(pages, urls, rooms, notes)
def test_following_offsets_gives_each_character_once(page, url, max_chars, note):
    offset, read = 0, ""
    while offset is not None:
        text = render_page(page, url, max_chars, offset, notes=note)
        assert_showable(text, max_chars)
        header, rest = text.split("\n\n", 1)
        assert len(header) + 2 <= max_chars // 2
        assert re.findall("^URL: (.*)", header, re.M) in ([], [url])
        read += rest.rsplit("\n\n", 1)[0]
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)\Z", text)) else None
        assert offset in (None, len(read))
    assert read == page.text


@given(pages, urls, rooms, notes, st.sampled_from(["word", "中文 a", "absent", "?"]))
def test_a_questions_result_fits_and_each_passage_is_at_its_offset(page, url, max_chars, note, question):
    text = render_page(page, url, max_chars, question=question, notes=note)
    assert_showable(text, max_chars)
    assert len(text.split("\n\n")[0]) + 2 <= max_chars // 2
    parts = re.split(
        r"^\[offset=(\d+)\].*\n",
        re.sub(
            r"\n\[Continues at offset=\d+\]", "", re.split(r"\[These passages|\[(?:\d+ of \d+ h|H)eadings", text)[0]
        ),
        flags=re.M,
    )
    offsets = list(map(int, parts[1::2]))
    assert offsets == sorted(set(offsets))
    assert all(page.text.startswith(part[:-2], at) for at, part in zip(offsets, parts[2::2], strict=True))
    assert offsets or "Nothing matches" in text or page.text in text


@pytest.mark.parametrize(
    ("unit", "end"), [("One. Two.\n\n", "Two.\n\n"), ("One two. ", "two. "), ("一二，三。", "三。")]
)
def test_a_cut_falls_on_a_paragraph_or_a_sentence(unit, end):
    text = render_page(Page("", unit * 999), "https://example.com/", 700)
    assert f"{end}\n\n[Cut: the page has {len(unit) * 999} characters.]" in text


def test_an_offset_past_the_end_says_so():
    assert render_page(Page("", "abc"), "https://example.com/", 500, 3).endswith("the page has 3 characters.]")


MANUAL = "".join(
    f"## {n}. Über offset={n}\n\n{'Some words. ' * 60}\n\n### Part {n}\n\n{'Text. ' * 60}\n\n" for n in range(40)
)


@pytest.mark.parametrize("max_chars", [1000, 4000, 20000])
def test_only_the_first_slice_has_an_outline_and_its_offsets_are_headings(max_chars):
    text = render_page(Page("", MANUAL), "https://example.com/", max_chars)
    ending = text.rsplit("\n\n", 1)[1]
    outline = ending.rsplit("\n", 1)[0]
    offsets = [int(offset) for offset in re.findall(r"(?m)^ *(\d+): ", outline)]
    assert len(outline) <= 0.15 * max_chars
    assert all(MANUAL.startswith("##", offset) for offset in offsets)
    assert offsets[-1] > len(MANUAL) / 2
    assert ending.count("offset=") == 1
    assert "headings" not in render_page(Page("", MANUAL), "https://example.com/", max_chars, 5).lower()


@pytest.mark.parametrize(
    ("fragment", "offset", "first_line"),
    [
        ("part-7", None, "### Part 7"),
        ("%C3%BCber_offset12", None, "## 12. Über offset=12"),
        ("Part-7#1", None, "### Part 7"),
        *((fragment, None, "## 0. Über offset=0") for fragment in ("1", "/part-7", ":~:text=Part")),
        ("part-7", 0, "## 0. Über offset=0"),
    ],
)
def test_a_fragment_that_names_a_heading_starts_the_slice_there(fragment, offset, first_line):
    header, body = render_page(Page("", MANUAL), f"https://example.com/#{fragment}", 2000, offset).split("\n\n")[:2]
    assert (body, "fragment" in header) == (first_line, "0." not in first_line)
