from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepseek_search_mcp.deepseek.wire import read_hits, read_page, unescape
from deepseek_search_mcp.fake.fixtures import escape


@given(st.text() | st.text("\\.#a*中，"))
def test_unescaping_inverts_deepseeks_escaping(text):
    assert unescape(escape(text)) == text.replace("\0", "")


def test_unescaping_leaves_other_backslashes():
    assert unescape(r"C\:\\tmp \d \\\. \，") == r"C:\tmp \d \. \，"


def test_hits_are_read_with_beijing_days_snippets_and_twins_merged():
    def item(url, **fields):
        return {"url": f"https://example.com/{url}", "summary": "", "snippet": url, "authority": -1, **fields}

    results = [item("a#1", date="2026-03-09T16:00:00+00:00"), item("#/b", date="2026-03-09T00:00:00+00:00")]
    found = read_hits({"results": [*results, item("a#2"), item("#/c", date="soon"), item("a", summary="a#2")]})
    assert [(hit.summary, hit.published, hit.authority) for hit in found] == [
        ("a#1\n...\na#2", date(2026, 3, 10), None),
        ("#/b", date(2026, 3, 9), None),
        ("#/c", None, None),
    ]


def test_only_a_few_summaries_of_one_page_are_merged():
    twins = [{"url": f"https://example.com/#{number}", "summary": f"<{number}>"} for number in range(30_000)]
    first, other = read_hits({"results": [*twins, {"url": "https://example.org/"}]})
    assert (first.summary.count("<"), other.url) == (10, "https://example.org/")


@pytest.mark.parametrize(
    ("content", "text"),
    [(r"Use re.compile(r'\.') for a dot, not '.'.", None), (r"Use r\'\\\.\' here\.", r"Use r'\.' here.")],
)
def test_only_a_page_whose_punctuation_is_mostly_escaped_is_unescaped(content, text):
    assert read_page({"content": content}, escaped=True).text == (text or content)
