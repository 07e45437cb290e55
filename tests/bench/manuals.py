"""Whether answers on technical pages are exact and whole, or say that they are not."""

import functools
import math
import random
import re
import statistics
from collections import Counter

from deepseek_search_mcp.content.clean import clean
from deepseek_search_mcp.core.results import Page
from deepseek_search_mcp.render.page import render_page

from . import packages
from .packages import Case
from .passages import MAX_CHARS, URL, comparable, holds, tokens

MARKS = re.compile(r"\[Continues at|\[Begins at|did not fit|The match is weak|Nothing matches|\[Cut: ")
FOR_EACH_PAGE = 4


def cases(folders, tuning):
    found, chance = {"names": [], "absent": [], "commands": []}, random.Random(22)
    for tree, title, text in packages.html_pages(folders, tuning):
        entries = list(packages.entries(tree))
        absent = [(name, []) for name in packages.absent_names(text, [name for name, _ in entries])]
        for kind, items in zip(found, (entries, absent, list(packages.sections_with_commands(tree))), strict=True):
            chosen = chance.sample(items, min(FOR_EACH_PAGE, len(items)))
            found[kind] += [Case(title, clean(text), question, evidence) for question, evidence in chosen]
    return found | {"manuals": list(packages.manuals(folders, tuning))}


def ask(case):
    return render_page(Page(case.title, case.text), URL, MAX_CHARS, question=case.question[:256])


def is_whole(reply, case):
    """List numbers and the colons of definition lists come from the conversion, so they are not compared."""

    def plain(text):
        return re.sub("[:+¶]", "", comparable(re.sub(r"(?m)^[ :]*\d+\. ", "", text)))

    reply = plain(re.sub(r"(?m)^\[(?:offset=|Continues at).*", "", reply))
    return all(holds(reply, plain(evidence)) for evidence in case.evidence)


@functools.lru_cache(maxsize=1)
def sections_of(text):
    sections = re.split(r"(?m)^(?=#+ )", text)
    return sections, [Counter(tokens(section) + 2 * tokens(section.partition("\n")[0])) for section in sections]


def section_bm25(case):
    """Whole sections, with the title counted three times, and about the same room for text."""
    (sections, counts), asked = sections_of(case.text), set(tokens(case.question))
    holders = {term: sum(term in count for count in counts) for term in asked}
    rarity = {term: math.log(1 + (len(sections) - n + 0.5) / (n + 0.5)) for term, n in holders.items()}
    mean = statistics.mean(count.total() for count in counts)

    def score(index):
        damping = 1.2 * (0.25 + 0.75 * counts[index].total() / mean)
        return sum(rarity[term] * counts[index][term] / (counts[index][term] + damping) for term in asked)

    reply = ""
    for index in sorted(range(len(sections)), key=score, reverse=True):
        if len(reply) + len(sections[index]) <= MAX_CHARS - 400:
            reply += sections[index]
    return reply


def report(found):
    def share(kind, is_good):
        return f"{statistics.mean(is_good(case) for case in found[kind]):.1%} of {len(found[kind])}"

    replies = {id(case): ask(case) for some in found.values() for case in some}

    def ours(case):
        return is_whole(replies[id(case)], case)

    median = statistics.median(len(replies[id(case)]) for case in found["names"])
    unmarked = sum(not ours(case) and not MARKS.search(replies[id(case)]) for case in found["commands"])
    print(f"  Name look-ups that hold their entry: {share('names', ours)}, at a median of {median:.0f} characters")
    print(f"  Absent names that are reported: {share('absent', lambda case: '[Not found: ' in replies[id(case)])}")
    print(f"  Short sections that keep all their commands: {share('commands', ours)}. Unmarked losses: {unmarked}")
    baseline = share("manuals", lambda case: is_whole(section_bm25(case), case))
    print(f"  Manuals, the whole section: {share('manuals', ours)}. BM25 over sections: {baseline}", flush=True)


def main(*folders):
    """The folders hold unpacked packages. Their pages are halved by a hash of the file's name."""
    for tuning in (True, False):
        print("The half for tuning:" if tuning else "The other half:")
        report(cases(folders, tuning))
