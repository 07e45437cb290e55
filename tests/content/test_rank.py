"""Each rule of the ranking, on a page where only that rule tells two passages apart."""

import pytest

from deepseek_search_mcp.content.question import Question
from deepseek_search_mcp.content.rank import rank
from deepseek_search_mcp.content.sections import Document
from deepseek_search_mcp.content.split import split

PAD = " This sentence only makes the paragraph long enough to stand alone."
GAP = f"\n\nNothing here.{PAD}" * 60 + "\n\n"  # It is longer than a page's introduction.


def scores(page, question, *needles):
    document = Document(page)
    passages = split(document, 1000)
    ranking = rank(document, passages, Question(question))
    return [
        next(
            score for score, each in zip(ranking.scores, passages, strict=True) if needle in page[each.start : each.end]
        )
        for needle in needles
    ]


@pytest.mark.parametrize(
    ("question", "better", "worse"),
    [
        pytest.param("otter river", "An otter, a river.", "Otter, otter, otter", id="two terms beat one repeated"),
        pytest.param("otter sentence", "An otter swims by.", "A sentence is here", id="a rare word beats a common one"),
        pytest.param("river otter", "The river otter naps a lot.", "The otter naps by a river.", id="word order"),
        pytest.param("connection", "It is connecting.", "It is Connecticut", id="a stem beats a beginning"),
        pytest.param("合同解除", "合同解除之后", "解释同意合并除外", id="pairs beat single characters"),
        pytest.param("crash in 1.2.3", "Fixed in 1.2.3.", "A crash in 1.2.30", id="a version matches exactly"),
    ],
)
def test_the_better_match_scores_higher(question, better, worse):
    first, second = scores(f"{GAP}{worse}{PAD}{GAP}{better}{PAD}{GAP}", question, better, worse)
    assert first > second


def test_a_heading_lifts_the_passages_below_it():
    page = f"{GAP}## Voles\n\n{GAP}One feeds.{PAD}{GAP}## Otters\n\n{GAP}Two feeds.{PAD}{GAP}"
    under_otters, under_voles = scores(page, "otter feeds", "Two", "One")
    assert under_otters > under_voles


def test_what_follows_a_match_scores_higher_than_what_precedes_it():
    after, before, far = scores(
        f"Far.{PAD}{GAP}Before.{PAD}\n\nOtter.{PAD}\n\nAfter.{PAD}", "otter", "After", "Before", "Far"
    )
    assert after > before > far


def test_the_introduction_wins_a_tie_and_a_menu_loses_one():
    first, later = scores(f"One otter.{PAD}{GAP}Two otter.{PAD}{GAP}", "otter", "One", "Two")
    assert first > later
    menu = "Home\nOtters\nShop\nAbout the project\nContact the team\nJobs and other news"
    prose, listed = scores(f"{GAP}{menu}{GAP}The otter is here.{PAD}{GAP}", "otter", "The otter", "Home")
    assert prose > listed
