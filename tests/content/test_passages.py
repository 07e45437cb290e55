import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepseek_search_mcp.content.split import split
from deepseek_search_mcp.core.results import Page
from deepseek_search_mcp.fake.fixtures import prose
from deepseek_search_mcp.render.page import render_page
from tests.support.texts import texts


def ask(text, question, max_chars=1000):
    return render_page(Page("Title", text), "https://example.com/", max_chars, question=question)


def buried(needle):
    return f"{prose(20000)}\n\n{needle}\n\n{prose(20000, 500)}"


@given(texts, st.integers(1, 3000))
def test_passages_cover_the_page_exactly(text, longest):
    passages = split(text, longest)
    assert "".join(text[passage.start : passage.end] for passage in passages) == text
    assert all(0 < passage.end - passage.start <= longest for passage in passages)


@pytest.mark.parametrize(
    ("question", "needle"),
    [
        ("Who was studying the batteries?", "Okafor studied each battery."),
        ("退货期限是多久？", "商品的退货期限为十四天。"),
        ("Redis 的默认端口", "启动后，ｒｅｄｉｓ监听6379。"),
        ("what is max_retries", "Set MAX_RETRIES to three."),
        ("how many retries", "Set client.maxRetries(3)."),
        ("what is backoffFactor", "The factor of the backoff is two."),
        ("github", "It lives on GitHub."),
        ("Quelle ecole ?", "L’École ouvre en mars."),
        ("Öffnungszeit der Bibliotheken", "Die Bibliothek öffnet um neun."),
        ("Где хранят книги?", "Книга хранится в подвале."),
        ("영업시간은 언제입니까", "영업시간이 아홉 시부터입니다."),
        ("ラーメンの値段", "ラーメンは八百円です。"),
        ("ราคากาแฟ", "กาแฟแก้วละห้าสิบบาท"),
        ("राजधानी क्या है", "देश की राजधानी दिल्ली है।"),
        ("أين المكتبة", "تقع مكتبة المدينة قرب النهر."),
    ],
)
def test_the_answer_is_found_in_any_script(question, needle):
    assert needle in ask(buried(needle), question)
    assert needle in ask(buried(needle).replace("\n", " "), question)


def test_a_heading_stays_with_its_section():
    section = "## Refunds\n\nWrite to us first.\n\n" + "Nothing of note. " * 90 + "\n\nA courier collects the parcel."
    assert "## Refunds\n\nWrite to us first." in ask(buried(section), "refunds")
    assert "] In: Refunds\n" in ask(buried(section), "courier")
    assert not any(section[passage.start : passage.end].strip() == "## Refunds" for passage in split(section, 1000))


@pytest.mark.parametrize(
    "block",
    [
        "".join(f"| row {n} | {'A cell. Of text. ' * (n % 40)}|\n" for n in range(80)),
        "```\n" + "".join(f"# step {n}\n\ncall({'first. second, ' * (n % 40)})\n" for n in range(80)) + "```\n",
    ],
    ids=["table", "code"],
)
def test_tables_and_code_are_cut_only_between_lines(block):
    passages = split(block, 1000)
    assert len(passages) > 20
    assert {(block[passage.end - 1], passage.heading) for passage in passages} == {("\n", "")}


def test_with_no_match_the_page_starts_and_says_so():
    text = ask(prose(9000), "zebra")
    assert "[Nothing matches the question; this is the start of the page.]" in text
    assert prose(300) in text
