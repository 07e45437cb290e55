"""On technical pages, an answer is exact and whole, or says that it is not."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepseek_search_mcp.content.clean import clean
from deepseek_search_mcp.content.sections import Document
from deepseek_search_mcp.core.repair import repair
from deepseek_search_mcp.core.results import Page
from deepseek_search_mcp.render.page import other_addresses, render_page
from tests.support.texts import assert_showable, rooms, texts

FILLER = "".join(
    f"Paragraph {n} is about the usual care of a widget, and says no more than that.\n\n" for n in range(90)
)


def ask(text, question, max_chars=4000, title="Title", offset=None):
    return render_page(Page(title, text), "https://example.com/", max_chars, offset, question)


def buried(text):
    return f"# Manual\n\n## Start\n\n{FILLER}## Middle\n\n{text}\n\n## End\n\n{FILLER}"


@pytest.mark.parametrize(
    ("name", "near_miss"),
    [
        ("work_mem", "Set maintenance_work_mem, or the work mem."),
        ("os.path.join", "Use os.path.joinpath, or join the os path."),
        ("log.file.max-size", "Set log.file.max-age."),
        ("branch.<name>.rebase", "Set branch.<name>.remote to rebase."),
        ("-Wextra", "Pass -Wextra-semi."),
        ("std::vector", "A std::vector_bool is a vector in std."),
    ],
)
@pytest.mark.parametrize("wrap", [buried, str], ids=["long", "whole"])
def test_a_name_matches_exactly_and_is_reported_if_it_is_absent(name, near_miss, wrap):
    for question in (name, f"what does {name} do"):
        assert f"[Not found: {name}.]" in ask(wrap(near_miss), question)
        assert "Not found" not in ask(wrap(f"{near_miss} See `{name}`."), question)


def test_an_absent_name_is_reported_when_nothing_else_matches_either():
    reply = ask(buried(""), "zebra_quagga")
    assert ("[Not found: zebra_quagga.]" in reply, "Nothing matches" in reply) == (True, True)


STYLES = {
    "marked": "{0}\n:   {1}\n\n    {2}\n\n",
    "marked by a blank line": "{0} \n    \n\n{1} \n\n{2} \n\n",
    "flat": "{0}\n\n{1}\n\n{2}\n\n",
    "indented": "   {0}\n       {1}\n\n       {2}\n\n",
    "heading": "### {0}\n\n{1}\n\n{2}\n\n",
    "item": "* {0}: {1}\n  {2}\n",
    "row": "{0}| {1} {2}\n",
}


def reference(style, terms):
    entries = (
        STYLES[style].format(term, f"It sets thing {n} for all users.", f"Remark {n}.") for n, term in enumerate(terms)
    )
    return "Name| Meaning\n---|---\n" * (style == "row") + "".join(entries)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("work_mem", ["`temp_mem` (`integer`)", "`work_mem` (`integer`)", "`fsync` (`boolean`)"]),
        ("path.join", ["path.isdir(*p*)", "path.join(*p*, *rest*)", "path.split(*p*)"]),
        ("--amend", ["--all", "-m, --amend", "--amend-all"]),
    ],
)
def test_a_bare_name_gets_its_entry_and_its_mentions_are_counted(style, name, terms):
    page = buried(f"Some say that {name} is slow, and others that {name} is fine.\n\n{reference(style, terms)}")
    reply = ask(page, f"`{name}`")
    assert re.findall(r"(?:thing|Remark) (\d)", reply) == ["1", "1"]
    assert ("is slow" in reply, "2 other mentions" in reply, len(reply) < 500) == (False, True, True)
    assert ("Name| Meaning" in reply) == (style == "row")


def test_a_note_with_a_heading_stays_with_its_entry():
    first, second, third = (reference("flat", [f"`{name}_mem` (`integer`)"]) for name in ("temp", "work", "spare"))
    reply = ask(buried(f"{first}{second}### Note\n\nIt is not on Windows.\n\n{third}"), "work_mem")
    assert ("not on Windows" in reply, "temp_mem" in reply, "spare_mem" in reply) == (True, False, False)


def test_every_entry_of_a_name_comes_with_its_aliases_and_a_synopsis_is_none():
    synopsis = "tool [--all] [--patch]\n     [--quiet]\n\n"
    page = buried(f"{synopsis}-p\n\n--patch\n\nPick the changes by hand.\n\n-q\n\nSay less.\n\n{FILLER}")
    reply = ask(f"{page}## Other\n\n--patch=<file>\n\nRead that file first.\n\n", "--patch")
    assert "\n-p\n\n--patch\n\nPick the changes by hand.\n\n[" in reply
    assert ("Read that file first." in reply, "--quiet" in reply) == (True, False)


def test_an_entry_that_does_not_fit_is_marked():
    reply = ask(buried("max_size\n:   " + "It is the greatest size. " * 100), "max_size", 1000)
    assert re.search(r"size\.\n\[Continues at offset=\d+\]", reply)


@pytest.mark.parametrize(
    ("fragment", "first_line"),
    [
        ("work_mem", "work_mem (integer)"),
        ("GUC-WORK-MEM", "work_mem (integer)"),
        ("tool.txt---amend", "--amend"),
        ("pool.Worker.is_idle", "is_idle()¶"),
        ("Middle#2", "## Middle"),
    ],
)
def test_a_fragment_can_name_an_entry(fragment, first_line):
    page = Page("", buried(reference("marked", ["work_mem (integer)", "--amend", "is_idle()¶"])))
    assert render_page(page, f"https://example.com/#{fragment}", 1000).split("\n\n")[1].startswith(first_line)


@pytest.mark.parametrize(("fragment", "is_reported"), [("nowhere", True), ("Nowhere#1", True), ("1", False)])
def test_a_fragment_that_names_nothing_is_reported(fragment, is_reported):
    reply = render_page(Page("", buried("")), f"https://example.com/#{fragment}", 1000)
    assert ("[The URL's fragment names nothing in this page.]" in reply) == is_reported


def test_a_quoted_question_finds_every_occurrence_and_says_how_to_go_on():
    forms = ["**Dead** `Letter`", "dead  letter", "DEAD\nletter"]
    page = buried("\n\n".join(f"Skip this. Case {n} is a {forms[n % 3]} here. Skip that." for n in range(30)))
    reply = ask(page, '"dead letter"', 900)
    assert ("[30 matches]" in reply, "Skip" in reply) == (True, False)
    seen = re.findall(r"Case (\d+)", reply)
    while more := re.search(r"\[(\d+) more match\w* \w+ left\. Ask the same with offset=(\d+)", reply):
        assert int(more[1]) == 30 - len(seen)
        reply = ask(page, '"dead letter"', 900, offset=int(more[2]))
        seen += re.findall(r"Case (\d+)", reply)
    assert seen == [str(number) for number in range(30)]


def test_a_quoted_text_that_is_absent_is_reported_before_the_nearest_passages():
    reply = ask(buried("A letter that is dead stays."), '"dead letter"')
    assert reply.index('[Not found: "dead letter".]') < reply.index("A letter that is dead")


@pytest.mark.parametrize("argument", ["pattern", "find"])
def test_pattern_and_find_are_exact_text_and_never_a_regular_expression(argument):
    arguments, notes = repair("fetch", {"url": "https://example.com/", argument: "a.*(b"}, lenient=False)
    assert (arguments["question"], notes) == ('"a.*(b"', [])
    assert repair("fetch", {argument: "null"}, lenient=False).arguments == {"question": '"null"'}
    assert "[1 match]" in ask(buried("Not axx(b but a.*(b is here."), arguments["question"])


@given(texts.map(clean).filter(bool), rooms, st.sampled_from(['"word"', '"中文"', '"| a"', "a_b", "--x", "since 1.2"]))
def test_every_kind_of_answer_fits(text, max_chars, question):
    page = f"a_b\n:   {text}\n\n--x\n\n## 1.2\n\n{text}\n\n## 1.3\n\nA word."
    assert_showable(ask(page, question, max_chars), max_chars)


@pytest.mark.parametrize(
    "code",
    [
        "# systemctl daemon-reload",
        "# reboot",
        "# **`apt update`**",
        "# /usr/sbin/widgetd --check",
        "# Listen on all ports.",
        "# Keep 25 frames\nTrace.start",
        "SELECT 1;\n total\n-------\n     1",
    ],
)
def test_a_prompt_a_comment_or_output_is_no_heading_and_stays_in_its_section(code):
    section = f"### Reload the units\n\nAfter a change to a unit file, run this as root.\n\n{code}\n\nThat is all."
    assert [each.title for each in Document(buried(section)).sections[1:]] == [
        *("Manual", "Start", "Middle", "Reload the units", "End")
    ]
    assert section in ask(buried(section), "reload the units")


def test_a_comment_at_the_end_of_a_section_stays_with_its_code():
    section = "### List the units\n\n# Show them all\nsystemctl list-units\n\n# See the manual for more"
    assert section in ask(buried(section), "list the units")


def test_a_prompt_before_any_heading_is_none():
    assert [each.title for each in Document("Reload.\n\n# systemctl daemon-reload\n\nDone.\n\n## B\n").sections] == [
        "",
        "B",
    ]


def test_a_title_in_small_letters_is_still_a_heading():
    page = "### Navigation\n\nHome\n\n# git-add(1)\n\nText.\n\n# os — Systems¶\n\nText."
    assert [each.title for each in Document(page, "git-add(1) manual").sections[2:]] == ["git-add(1)", "os — Systems"]


def test_a_command_stays_with_the_sentence_that_introduces_it():
    text = "The quokka service must be started again after each change of its files.\n\n# systemctl restart q"
    assert text in ask(buried(f"{FILLER}{text}\n\n{FILLER}"), "quokka", 700)


@pytest.mark.parametrize("line", ["    step({0})\n", "step({0})\n\n", "- Step {0} of many\n"])
def test_a_cut_in_code_or_in_a_list_is_marked_at_both_ends(line):
    lines = "".join(line.format("quokka" if n == 150 else n) for n in range(400))
    reply = ask(buried(lines), "quokka", 900)
    assert re.search(r"(?s)\[Begins at offset=\d+\]\n.*quokka.*\n\[Continues at offset=\d+\]", reply)


def change_log(releases, item):
    return "".join(
        f"Changes with widgetd {each}\n\n    *) {item(each)}\n\n    *) {FILLER[:70]}\n\n" for each in releases
    )


def test_a_list_of_matches_that_is_cut_says_so():
    def item(release):
        return f"Security: {'a long story and ' * int(release[2:])}a flaw (CVE-2020-{release[2:]}000)."

    reply = ask(change_log([f"1.{n}" for n in range(22)], item), "list all CVEs")
    left = int(re.search(r"(\d+) more matches did not fit", reply)[1])
    assert 3 < reply.count("CVE-") < 22 <= reply.count("CVE-") + left


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What changed between 1.20.8 and 1.21.2?", "1.21.2 1.21.0 1.20.10 1.20.8"),
        ("changes from widgetd 1.20.9 to v1.21.1", "1.21.0 1.20.10"),
        ("between `1.21.x` and `2.0.x`", "2.0.0 1.21.10 1.21.2 1.21.0"),
        ("from 1.21.10 to the latest", "2.0.0 1.21.10"),
        ("since 1.21.2", "2.0.0 1.21.10 1.21.2"),
        ("1.21.0 到 1.21.2 的变化", "1.21.2 1.21.0"),
    ],
)
def test_a_range_selects_its_releases(question, expected):
    releases = ["2.0.0", "1.21.10", "1.21.2", "1.21.0", "1.20.10", "1.20.8", "1.20.7", *(f"1.3.{n}" for n in range(60))]
    reply = ask(change_log(releases, lambda release: "A fix for what broke in 1.20.8."), question)
    assert (" ".join(re.findall(r"(?m)^Changes with widgetd (\S+)", reply)), "Not found" in reply) == (expected, False)


def test_in_a_range_that_does_not_fit_the_topic_comes_first():
    log = change_log(
        [f"1.{n}" for n in range(99)], lambda each: "Security: a flaw." if each[-1] == "7" else "A feature."
    )
    reply = ask(log, "security fixes of log_level between 1.20 and 1.80", 2000)
    assert (reply.count("Security"), "did not fit" in reply, "[Not found: log_level.]" in reply) == (6, True, True)


@pytest.mark.parametrize("heading", ["", "# What is new in Widget 3.12\n\n"])
def test_a_version_that_the_page_is_about_does_not_outweigh_the_topic(heading):
    mentions = "".join(f"## Part {n} of 3.12\n\nWidget 3.12 changes part {n}.\n\n{FILLER[:800]}\n\n" for n in range(9))
    page = f"{heading}{mentions}## Archives\n\nThe extraction of an archive now refuses links.\n\n## End\n\n{FILLER}"
    reply = ask(page, "Widget 3.12 extraction", 800, "What is new in Widget 3.12")
    assert "now refuses links" in reply


def test_a_weak_match_says_so_and_gives_the_outline():
    page = buried("The quokka naps.")
    reply = ask(page, "kerberos care of a widget")
    assert "[The match is weak" in reply
    assert f"{page.index('## Middle')}: Middle\n" in reply
    assert "weak" not in ask(page, "how do I configure the quokka's habits") + ask(page, "usual care of a widget")


@pytest.mark.parametrize("ref", ["main", "refs/heads/main"])
def test_a_raw_github_file_points_to_its_page(ref):
    hint = other_addresses(f"https://raw.githubusercontent.com/ada/tool/{ref}/docs/a.md?token=secret")
    assert hint.endswith(" https://github.com/ada/tool/blob/main/docs/a.md")


def test_in_a_manual_sections_come_whole_and_a_chapter_does_not_outweigh_a_title():
    def section(title, words):
        return f"### {title}\n\n{words}\n\n{FILLER[:320]}\n\nThe last step of {title.lower()}.\n\n"

    others = "".join(section(f"Topic {n}", "The timer and the alarm are shown here.") for n in range(8))
    rest = "".join(section(f"Subject {n}", "Nothing more.") for n in range(50))
    page = f"# Manual\n\n## Timer and alarm\n\n{others}## Other\n\n{rest}{section('Alarm timer', 'Press the key.')}"
    reply = ask(page, "how to stop the alarm timer", 2000)
    assert section("Alarm timer", "Press the key.").strip() in reply
    assert reply.count("### ") == reply.count("The last step")
