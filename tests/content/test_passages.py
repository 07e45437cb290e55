import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepseek_search_mcp.content.sections import Document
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
    passages = split(Document(text), longest)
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
    assert "MOCK FIXTURE > Refunds\n" in ask(buried(section), "courier")
    assert not any(
        section[passage.start : passage.end].strip() == "## Refunds" for passage in split(Document(section), 1000)
    )


@pytest.mark.parametrize(
    "block",
    [
        "".join(f"| row {n} | {'A cell. Of text. ' * (n % 40)}|\n" for n in range(80)),
        "```\n" + "".join(f"# step {n}\n\ncall({'first. second, ' * (n % 40)})\n" for n in range(80)) + "```\n",
    ],
    ids=["table", "code"],
)
def test_tables_and_code_are_cut_only_between_lines(block):
    passages = split(Document(block), 1000)
    assert len(passages) > 20
    assert {(block[passage.end - 1], passage.section) for passage in passages} == {("\n", 0)}


def test_with_no_match_the_page_starts_and_says_so():
    text = ask(prose(9000), "zebra")
    assert "[Nothing matches the question; this is the start of the page.]" in text
    assert prose(300) in text


def changes(release, count):
    return "".join(
        f"    *) Bugfix: change {n} of release {release.replace('.', '_')} fixed\n       a worker.\n\n"
        for n in range(count)
    )


@pytest.mark.parametrize(
    "title", ["Changes with widgetd {}      02 Nov 2021", "=====\nWidgetd {} released\n=====", "## v{}"]
)
def test_a_release_comes_whole_and_alone(title):
    releases = ["11.21.4", "1.21.40", "1.21.14", "1.21.4", "1.21.3", "1.2.4"]
    text = "".join(f"{title.format(release)}\n\n{changes(release, 12)}" for release in releases)
    reply = ask(text, "What changed in 1.21.4?", 4000)
    assert re.findall(r"of release (\S+)", reply) == ["1_21_4"] * 12
    assert "Not found: 1.21.5." in ask(text, "What changed in 1.21.5?", 4000)


def test_every_flag_that_was_asked_about_gets_its_entry_or_is_counted():
    flags = [f"--{name}{suffix}" for name in "abcdefghi" for suffix in ("-all", "", "-none")]
    entries = "".join(f"       {flag}\n           What {flag[2:]} does. {'More words. ' * 12}\n\n" for flag in flags)
    manual, question = f"SYNOPSIS\n       tool {' '.join(flags)}\n\nOPTIONS\n{entries}", " ".join(flags[1::3])
    assert all(f"       {flag}\n" in ask(manual, question, 4000) for flag in flags[1::3])
    assert re.search(r"\d more matches did not fit; the best is at offset=\d+", ask(manual, question, 1200))


def test_the_section_that_names_the_topic_beats_the_contents_and_passing_mentions():
    section = (
        "### Transactions\n\nNothing is saved at once.\n\n" + "Call commit when all is ready. " * 20 + "\n\nThe end."
    )
    contents = "* Tutorial\n* Guides\n* Transactions\n* Other\n\n"
    mentions = "".join(f"Step {n} of the tutorial may open transactions. {'Filler. ' * 30}\n\n" for n in range(30))
    reply = ask(
        f"{contents}## Tutorial\n\n{mentions}## Guides\n\n{section}\n\n## Other\n\n{'Filler. ' * 900}",
        "transactions",
        1300,
    )
    assert f"In: Guides\n{section}" in reply
    assert "* Tutorial" not in reply


def test_a_question_on_the_page_comes_with_its_answer():
    faq = "Do you ship abroad?\n\nYes.\n\nCan I get a refund?\n\nNo. All sales are final."
    assert f"{faq}\n\n[End of the page" in ask(faq, "refund")
    for page in (faq, faq.replace("\n\n", "\n")):
        assert "No. All sales are final." in ask(buried(page), "refund")


def test_table_rows_come_with_their_header():
    table = "| Model | Watts |\n|---|---|\n" + "".join(f"| m{n} | {n * 7} |\n" for n in range(900))
    reply = ask(table, "m700")
    assert "| Model | Watts |\n|---|---|\n" in reply
    assert "| m700 | 4900 |" in reply


def test_a_section_that_does_not_fit_is_marked_with_the_offset_that_continues_it():
    text = buried(
        "## Quokkas\n\n" + "".join(f"Fact number {n} is worth knowing about them, as are all.\n\n" for n in range(99))
    )
    reply = ask(text, "quokkas", 1500)
    last, offset = re.search(r"number (\d+) .*\n\[Continues at offset=(\d+)\]", reply).groups()
    assert text.startswith(f"Fact number {int(last) + 1} ", int(offset))


@pytest.mark.parametrize(
    ("question", "article"), [("第19条", "第十九条"), ("第一百一十条是什么", "第110条"), ("第９条", "第九条")]
)
def test_an_article_is_found_in_either_spelling_and_comes_whole(question, article):
    numbers = ["九", "十九", "二十九", "一百一十九", "110", "190"]
    law = "第三章 合同\n\n" + "".join(f"第{n}条 {'当事人应当履行义务。' * 15}\n\n（一）其余{n}；\n\n" for n in numbers)
    reply = ask(law, question, 700)
    assert re.findall(r"(?m)^第\w+条", reply) == [article]
    assert f"In: 第三章 合同\n{article}" in reply or article == "第九条"
    assert f"其余{article[1:-1]}；" in reply


def test_weak_matches_do_not_fill_the_reply():
    assert len(ask(buried("The quokka has a widget."), "quokka widget", 4000)) < 2000


def test_a_question_with_an_offset_looks_only_from_there_on():
    text = buried("The first quokka.") + buried("The second quokka.")
    reply = render_page(Page("", text), "https://example.com/", 1000, 30000, "quokka")
    assert ("first quokka" in reply, "second quokka" in reply) == (False, True)


@pytest.mark.parametrize(
    ("page", "question", "is_other"),
    [
        ("The default port is 6379. ", "Redis 的默认端口是多少", True),
        ("启动后监听默认端口。", "what is the default port", True),
        ("启动后 Redis 监听默认端口。", "Redis", False),
        ("Книга хранится в подвале. ", "Где книга?", False),
    ],
)
def test_a_question_in_another_script_gets_advice(page, question, is_other):
    assert ("Ask in the page's language" in ask(page * 300, question)) == is_other


@pytest.mark.parametrize("release", ["3.13", "3.13.0", "3.13.0rc1", "3.13.0-rc.2", "1.1.1", "1.1.1w"])
def test_a_versions_suffix_counts_and_its_own_section_beats_a_mention(release):
    releases = ["3.13.0rc1", "3.13.0-rc.2", "3.13.0", "3.13", "1.1.1w", "1.1.1"]
    text = f"## Upgrading\n\nWhat changed in {release} changed again.\n\n"
    text += "".join(f"## {each}\n\n{changes(each, 12)}" for each in releases)
    assert (
        re.findall(r"of release (\S+)", ask(text, f"what changed in {release}", 2500))
        == [release.replace(".", "_")] * 12
    )


@pytest.mark.parametrize("flag", ["--verify", "--no-verify"])
def test_a_flag_matches_the_form_that_manuals_use_for_both_of_its_senses(flag):
    assert "Runs the hooks." in ask(buried("-n, --[no-]verify\n    Runs the hooks."), flag)
