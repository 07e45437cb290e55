"""Scores a page's passages for a question, with BM25 on each passage, its block, its section and its headings."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile

from . import tuning
from .clean import clean
from .identifiers import Identifier
from .question import Question, Term
from .sections import ARTICLE_LEVEL, Document, Section
from .split import Passage

_CHECKED_FOR_NAVIGATION = 40  # The check is slow, and matters only for the best passages.
_CONTENTS_TITLE = re.compile(
    r"(?i)(?:table of )?contents|navigation|menu|on this page|in this article|目\s*[录錄]|导航"
)
_ENTRY_DECORATION = " \t-*+•.0123456789#`"
_PROSE_OR_CODE = re.compile(r"[.!?:;](?:\s|$)|[。！？：；=(]|\|\s*-")
_MENU_SEPARATOR = re.compile(r"[\n|]")


@dataclass
class Ranking:
    scores: list[float]  # By passage.
    order: list[int]  # The passages that are not weak matches, best first.
    matching: set[int]  # The passages that contain a term themselves.
    telling: set[int]  # Those that have the question's rarest telling term, or another and a good score.
    named_sections: dict[Section, float]  # How much of the question each section's headings cover, from 0 to 1.
    identifiers: list[Identifier]  # Those of the question that the page contains, and is not about as a whole.
    absent: list[str]  # The question's identifiers that the page does not contain.
    is_by_section: bool  # The page has many short, titled sections, and an answer is usually one of them.
    is_weak: bool  # The question's telling words are not in the page, and only its common ones are.


def rank(document: Document, passages: list[Passage], question: Question) -> Ranking:
    texts = [document.text[passage.start : passage.end] for passage in passages]
    all_terms = question.find_terms(texts)
    terms = [term for term in all_terms if term.counts]
    title_terms = _title_terms(document, question) if terms else []
    in_title = _in_page_title(document, question, title_terms)
    terms = _discount(terms, in_title, len(passages))
    identifiers = [term.identifier for term in terms if term.identifier]
    title_terms = [term if term.identifier in identifiers else term._replace(identifier=None) for term in title_terms]
    lengths = list(map(len, texts))

    own = _bm25(terms, range(len(passages)), lengths)
    # Single characters are the most numerous terms, and say the least about a longer stretch of text.
    main_terms = [term for term in terms if not term.is_character] or terms
    has_long_blocks = passages[-1].block + 1 < len(passages)
    by_block = _bm25(main_terms, [passage.block for passage in passages], lengths) if has_long_blocks else own
    by_section, named_sections = _section_scores(document, passages, terms, main_terms, title_terms, lengths)
    after_match, before_match = _fading(own), _fading(own[::-1])[::-1]
    nearby = [
        own[index]
        + tuning.BLOCK_WEIGHT * by_block[passage.block]
        + tuning.AFTER_MATCH_WEIGHT * after_match[index]
        + tuning.BEFORE_MATCH_WEIGHT * before_match[index]
        for index, passage in enumerate(passages)
    ]
    if is_by_section := _has_short_titled_sections(document):
        named_sections = {
            section: share for section, share in named_sections.items() if share >= tuning.NAMED_IN_A_MANUAL
        }
        by_section = _titled_bm25(document, passages, main_terms, title_terms, lengths)
    near_weight = tuning.PASSAGE_IN_A_MANUAL if is_by_section else 1
    scores = [near_weight * score + by_section[each.section] for score, each in zip(nearby, passages, strict=True)]
    for index, _ in enumerate(takewhile(lambda passage: passage.start < tuning.INTRODUCTION_CHARS, passages)):
        scores[index] *= 1 if is_by_section else tuning.INTRODUCTION
    if identifiers:
        titled = _sections_titled_with_identifiers(document, title_terms)
        named_sections |= dict.fromkeys(titled, 1.0)
        _demote_those_without_identifiers(document, passages, terms, titled, scores)
    _demote_navigation(document, passages, texts, scores)

    weakest = tuning.WEAK * max(nearby)
    order = sorted(
        (index for index, score in enumerate(nearby) if score > weakest), key=scores.__getitem__, reverse=True
    )
    matching = {index for index, score in enumerate(own) if score}
    good = tuning.GOOD * max(own)
    rarest = min((term.counts for term in terms if term.is_telling), key=len, default={})
    holders = {index for term in terms if term.is_telling for index in term.counts}
    telling = {index for index in holders if own[index] >= good or rarest.get(index, 0) >= 1}
    lacking = [term for term in all_terms if not term.counts and term.name not in in_title]
    absent = [term.identifier.text for term in lacking if term.identifier]
    is_weak = _is_weak(terms, lacking, in_title, len(passages))
    return Ranking(scores, order, matching, telling, named_sections, identifiers, absent, is_by_section, is_weak)


def _is_weak(terms: list[Term], lacking: list[Term], in_title: set[str], passages: int) -> bool:
    """Some telling terms are missing, and those that are there are either common in the page or far fewer."""
    found = [term for term in terms if term.is_telling and term.name not in in_title]
    missing = sum(min(term.weight, 1) for term in lacking if term.is_telling)
    has_rare = any(len(term.counts) <= max(tuning.RARE_PASSAGES, tuning.RARE_SHARE * passages) for term in found)
    return missing > 0 and (not has_rare or missing >= tuning.MISSING_FOR_EACH_FOUND * len(found))


def _title_terms(document: Document, question: Question) -> list[Term]:
    """An article's title is only its number, so it counts only if the question names an article."""
    with_articles = any(identifier.kind == "article" for identifier in question.identifiers)
    titles = [each.title if with_articles or each.level != ARTICLE_LEVEL else "" for each in document.sections]
    titled = [index for index, title in enumerate(titles) if title]
    terms = question.find_terms([titles[index] for index in titled])
    return [term._replace(counts={titled[index]: n for index, n in term.counts.items()}) for term in terms]


def _fading(scores: list[float]) -> list[float]:
    """For each passage, the best score before it, reduced for each passage that lies between."""
    return list(accumulate(scores, lambda faded, score: max(tuning.FADE * faded, score), initial=0.0))[:-1]


def _in_page_title(document: Document, question: Question, title_terms: list[Term]) -> set[str]:
    headings = [index for index, section in enumerate(document.sections[:4]) if section.is_whole_page]
    in_heading = {term.name for term in title_terms if any(index in term.counts for index in headings)}
    in_title = question.find_terms([clean(document.title[:300])]) if question.identifiers else []
    return in_heading | {term.name for term in in_title if term.counts}


def _discount(terms: list[Term], in_title: set[str], passages: int) -> list[Term]:
    """The words of the page's own title say which page was meant, and not which part of it."""

    def is_everywhere(term: Term) -> bool:
        return term.name in in_title or len(term.counts) > max(tuning.RARE_PASSAGES, tuning.SUBJECT_SHARE * passages)

    has_topic = any(term.is_telling and not is_everywhere(term) for term in terms)
    return [
        term._replace(weight=tuning.SUBJECT_WEIGHT, identifier=None)
        if term.identifier and has_topic and is_everywhere(term)
        else term._replace(weight=term.weight * tuning.IN_PAGE_TITLE)
        if term.name in in_title
        else term
        for term in terms
    ]


def _rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def _bm25(
    terms: list[Term], group_of: Sequence[int], lengths: list[int], saturation: float = tuning.SATURATION
) -> list[float]:
    """A score for each group of passages. `group_of` gives each passage's group."""
    sizes = [0] * (max(group_of) + 1)
    for group, length in zip(group_of, lengths, strict=True):
        sizes[group] += length
    groups = len(sizes) - sizes.count(0)
    per_character = saturation * tuning.LENGTH_PENALTY * groups / sum(sizes)
    damping = [saturation * (1 - tuning.LENGTH_PENALTY) + per_character * size for size in sizes]
    scores = [0.0] * len(sizes)
    for term in terms:
        counts = term.counts if isinstance(group_of, range) else _grouped(term.counts, group_of)
        worth = term.weight * _rarity(len(counts), groups)
        for group, count in counts.items():
            scores[group] += worth * count / (count + damping[group])
    return scores


def _grouped(counts: dict[int, float], group_of: Sequence[int]) -> dict[int, float]:
    grouped: dict[int, float] = defaultdict(float)
    for index, count in counts.items():
        grouped[group_of[index]] += count
    return grouped


def _section_scores(
    document: Document,
    passages: list[Passage],
    terms: list[Term],
    main_terms: list[Term],
    title_terms: list[Term],
    lengths: list[int],
) -> tuple[list[float], dict[Section, float]]:
    """What each section adds to its passages' scores, and how much of the question its headings cover."""
    sections = document.sections
    index_of = {section: index for index, section in enumerate(sections)}
    # 0 stands for a parent that is the whole page, which adds nothing.
    parents = [index_of[each.parent] if each.parent and not each.parent.is_whole_page else 0 for each in sections]
    by_section = _bm25(main_terms, [passage.section for passage in passages], lengths)
    by_parent = _bm25(terms, [parents[passage.section] for passage in passages], lengths) if any(parents) else []

    # A term is worth as much in a title as it is rare in the page. Titles are too few to measure that on them.
    worth = {term.name: term.weight * _rarity(len(term.counts), len(passages)) for term in terms}
    by_title = [0.0] * len(sections)
    for term in title_terms:
        term_worth = worth.get(term.name, 0)
        for index, count in term.counts.items():
            by_title[index] += term_worth if count >= 1 else term_worth * count

    total, named = sum(worth.values()), {}
    by_outer_titles = [0.0] * len(sections)
    scores = [tuning.SECTION_WEIGHT * score for score in by_section]
    for index, (section, parent) in enumerate(zip(sections[: len(scores)], parents, strict=False)):
        if parent:
            by_outer_titles[index] = by_outer_titles[parent] + by_title[parent]
            scores[index] += tuning.OUTER_HEADING_WEIGHT * by_outer_titles[index]
            scores[index] += tuning.PARENT_WEIGHT * by_parent[parent] if parent < len(by_parent) else 0
        if by_title[index] and not section.is_whole_page:
            scores[index] += tuning.HEADING_WEIGHT * by_title[index]
            named[section] = (by_title[index] + by_outer_titles[index]) / total
    return scores, named


def _has_short_titled_sections(document: Document) -> bool:
    """Most of the text is in such sections. The articles of a law do not count, because they have only numbers."""
    sizes = (each.own_end - each.start for each in document.sections if each.title and each.level != ARTICLE_LEVEL)
    short = [size for size in sizes if size <= tuning.SHORT_SECTION_CHARS]
    return len(short) >= tuning.SECTIONS_OF_A_MANUAL and sum(short) >= tuning.SHORT_SHARE_OF_A_MANUAL * len(
        document.text
    )


def _titled_bm25(
    document: Document, passages: list[Passage], terms: list[Term], title_terms: list[Term], lengths: list[int]
) -> list[float]:
    """BM25 over whole sections, in which a word of the title counts several times."""
    section_of, in_titles = [passage.section for passage in passages], {term.name: term.counts for term in title_terms}
    sizes = [0] * len(document.sections)
    for section, length in zip(section_of, lengths, strict=True):
        sizes[section] += length
    by_section = []
    for term in (term for term in terms if not term.is_word_pair):
        counts = _grouped(term.counts, section_of)
        for section, count in in_titles.get(term.name, {}).items():
            counts[section] += tuning.TITLE_REPEATS * count
        by_section.append(term._replace(counts=counts))
    return _bm25(by_section, range(len(sizes)), sizes, tuning.SECTION_SATURATION)


def _sections_titled_with_identifiers(document: Document, title_terms: list[Term]) -> set[Section]:
    found = (document.sections[index] for term in title_terms if term.identifier for index in term.counts)
    return {section for section in found if not section.is_whole_page}


def _demote_those_without_identifiers(
    document: Document, passages: list[Passage], terms: list[Term], titled: set[Section], scores: list[float]
) -> None:
    """A question about version 1.21.4 is not answered by a passage about another version."""
    blocks = {passages[index].block for term in terms if term.identifier for index in term.counts}
    inside = set(titled)
    for section in document.sections:
        if section.parent in inside:
            inside.add(section)
    for index, passage in enumerate(passages):
        if document.sections[passage.section] in inside:
            continue
        if passage.block not in blocks:
            scores[index] *= tuning.WITHOUT_IDENTIFIER
        elif titled:
            scores[index] *= tuning.MERE_MENTION


def _demote_navigation(document: Document, passages: list[Passage], texts: list[str], scores: list[float]) -> None:
    titles = {section.title.strip(_ENTRY_DECORATION) for section in document.sections} - {""}
    for index in heapq.nlargest(_CHECKED_FOR_NAVIGATION, range(len(scores)), key=scores.__getitem__):
        passage, section = passages[index], document.sections[passages[index].section]
        body = texts[index][max(0, section.body_start - passage.start) :].strip()
        if "\n" not in body and " | " not in body:
            continue
        entries = [entry for part in _MENU_SEPARATOR.split(body) if (entry := part.strip(_ENTRY_DECORATION))]
        listed_titles = sum(entry in titles for entry in entries)
        if listed_titles >= max(2, len(entries) / 2) or (len(entries) > 2 and _CONTENTS_TITLE.fullmatch(section.title)):
            scores[index] *= tuning.TABLE_OF_CONTENTS
        elif (
            tuning.MENU_ENTRIES <= len(entries) >= len(body) / tuning.MENU_ENTRY_CHARS
            and passage.table_header is None
            and not _PROSE_OR_CODE.search(body)
        ):
            scores[index] *= tuning.MENU
