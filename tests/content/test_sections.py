import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from deepseek_search_mcp.content.markdown import Heading, scan_markdown
from deepseek_search_mcp.content.sections import Document
from tests.support.texts import texts

LINES = ["", "", "Some text", "More text here", "# A", "## B ##", "   ### C", "####### D", "#E", "# F#", "#", "==="]
LINES += ["-------", "```", "````", "```py", "``` a ` b", "~~~~~ sh", "~~~~~~", "  ```"]


def paths(text):
    return [" > ".join(each.title for each in section.path()[1:]) for section in Document(text).sections[1:]]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_headings_and_fences_are_those_of_commonmark(lines):
    # Two differences are deliberate: a bare tilde fence that never closes is none, and a line above marks a level.
    text = "\n".join(lines) + "\n\n~~~~~~~\n"
    tokens = MarkdownIt("commonmark").parse(text)
    expected = [
        (token.map[1], int(token.tag[1]), tokens[index + 1].content.replace("\n", " ").lstrip("= "))
        for index, token in enumerate(tokens)
        if token.type == "heading_open"
    ]
    found = [
        (text.count("\n", 0, mark.end), mark.level or 1, mark.title.lstrip("= "))
        for mark in scan_markdown(text)
        if isinstance(mark, Heading)
    ]
    assert [heading for heading in found if heading[2]] == [heading for heading in expected if heading[2]]


@given(texts)
def test_the_sections_own_texts_cover_the_page(text):
    assert "".join(text[section.start : section.own_end] for section in Document(text).sections) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A\n\n```\n~~~~~\n# no\n```\n\n## B\n\n### C\n\n## D\n", ["A", "A > B", "A > B > C", "A > D"]),
        ("# A\n\nError here.\n\n~~~~~\n\n## B\n", ["A", "A > B"]),
        ("# A\n\nRun this:\n\n# install it\npip install a\n# then start it\n\n## B\n", ["A", "A > B"]),
        ("# A\n\n## B\n\nRun this:\n\n# Create the table.\n\ncon.execute(sql)\n\n# C\n\nText.\n", ["A", "A > B", "C"]),
        ("# A\n\nExample:\n\n# Listen on all ports.\nListen 80\n\n## [B](#b)\n", ["A", "A > B"]),
        ("# A\nText below.\n# B\nMore text.\n", ["A", "B"]),
        (
            "Title\n=====\n\nPart\n----\n\nDetail\n~~~~~~\n\nText.\n\nMore\n~~~~\n",
            ["Title", "Title > Part", "Title > Part > Detail", "Title > Part > More"],
        ),
        ("====\nR 2.0\n====\n\nFixes\n=====\n\n====\nR 1.0\n====\n", ["R 2.0", "R 2.0 > Fixes", "R 1.0"]),
        (
            "Changes with X 1.2.3    01 May 2020\n\n  *) a\n\nChanges with X 1.2.2\n",
            ["Changes with X 1.2.3", "Changes with X 1.2.2"],
        ),
        ("NAME\n       tool\n\nSEE ALSO\n       other\n", ["NAME", "SEE ALSO"]),
        (
            "第三章 合同\n第十九条 依照\n第二十条的规定。\n　　第20条　其他\n",
            ["第三章 合同", "第三章 合同 > 第十九条", "第三章 合同 > 第20条"],
        ),
    ],
)
def test_the_tree(text, expected):
    assert paths(text) == expected
