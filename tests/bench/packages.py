"""Pages and questions that are generated from unpacked Debian documentation packages."""

import re
import warnings
import zlib
from itertools import pairwise
from typing import NamedTuple

from bs4 import BeautifulSoup, XMLParsedAsHTMLWarning
from markdownify import MarkdownConverter

SHORTEST_PAGE, LONGEST_PAGE = 8000, 600_000
SHORT_SECTION = 2500
NAME = re.compile(r"(?<![\w.-])(?:--[a-z][\w-]+|[a-zA-Z]\w*(?:_\w+|(?:(?:\.|::)[a-zA-Z_]\w+)+))(?![\w.-])")
HEADING = re.compile("^h[1-6]$")
warnings.simplefilter("ignore", XMLParsedAsHTMLWarning)


class Case(NamedTuple):
    title: str
    text: str
    question: str
    evidence: list[str]


class Converter(MarkdownConverter):
    """No links, images or fences, as from DeepSeek. Whether it keeps indentation is not known, so both are made."""

    def __init__(self, indents):
        super().__init__(strip=["a", "img"], heading_style="ATX", escape_underscores=False, escape_asterisks=False)
        self.options |= {"wrap": True, "wrap_width": None}
        self.indents = indents

    def convert_pre(self, element, text, parent_tags):
        lines = element.get_text().strip("\n").split("\n")
        return "\n\n" + "\n".join("    " * self.indents + line for line in lines) + "\n\n"

    def convert_dd(self, element, text, parent_tags):
        return super().convert_dd(element, text, parent_tags) if self.indents else f"\n\n{text.strip()}\n\n"


def is_for_tuning(path):
    return zlib.crc32(path.name.encode()) % 2 == 0


def html_pages(folders, tuning):
    """Each page's tree, title and text. Every other page keeps its indentation. Translations are left out."""
    paths = sorted(path for folder in folders for path in folder.rglob("*.html") if is_for_tuning(path) == tuning)
    is_translated = re.compile(r"/(?!en/|en-US/)[a-z]{2}(?:-[a-zA-Z]{2})?/|/libreoffice/").search
    long = (path for path in paths if path.stat().st_size > 2 * SHORTEST_PAGE and not is_translated(str(path)))
    for number, path in enumerate(long):
        tree = BeautifulSoup(path.read_bytes(), "lxml")
        text = Converter(number % 2).convert_soup(tree.body or tree).strip()
        if SHORTEST_PAGE < len(text) < LONGEST_PAGE:
            yield tree, tree.title.get_text() if tree.title else "", text


def entries(tree):
    """The name or flag that each term of a definition list defines, and its description."""
    for term in tree.find_all("dt"):
        name = NAME.search(" ".join(re.split(r"[(=<\[]", term.get_text())[0].split()[-1:]))
        description = term.find_next_sibling("dd")
        if name and description and description.p and 20 < len(text := description.get_text()) < SHORT_SECTION:
            yield name[0], [text]


def absent_names(text, names):
    """Each joins the start of one of the page's names to the end of another."""
    for first, second in pairwise(names):
        start, end = re.match(r"(.*\w[-_.:])\w", first), re.split("[-_.:]", second)[-1]
        if (
            start
            and NAME.fullmatch(name := start[1] + end)
            and name.lstrip("-").lower() not in text.lower().replace("`", "")
        ):
            yield name


def sections_with_commands(tree):
    """The title of each short section that has code and a title of its own, and the lines of its code."""
    titles = [heading.get_text(" ", strip=True) for heading in tree.find_all(HEADING)]
    for heading, title in zip(tree.find_all(HEADING), titles, strict=True):
        size, commands = 0, []
        for node in heading.next_elements:
            if size > SHORT_SECTION or HEADING.match(node.name or ""):
                break
            size += len(node.strip()) if isinstance(node, str) else 0
            commands += filter(str.strip, node.get_text().split("\n")) if node.name == "pre" else []
        question = re.sub(r"^[A-Z]?[\d.]+\s|[¶¹“”\"]", "", title).strip()
        if commands and size <= SHORT_SECTION and question and sum(question in other for other in titles) == 1:
            yield question, commands


def manuals(folders, tuning):
    """Help topics joined into manuals. A question is a topic's hidden description, or an index entry that names it."""
    topics = {}
    for path in sorted(path for folder in folders for path in folder.rglob("C/*/*.page")):
        tree = BeautifulSoup(path.read_bytes().replace(b"title", b"h2"), "html.parser")
        question = tree.desc.get_text() if tree.desc else ""
        for hidden in tree.find_all(["info", "comment"]):
            hidden.decompose()
        for old, new in ("steps", "ol"), ("list", "ul"), ("item", "li"):
            for node in tree.find_all(old):
                node.name = new
        topics.setdefault(path.parent, []).append((path, tree, [" ".join(question.split())]))
    for index in sorted(path for folder in folders for path in folder.rglob("en-US/bookmarks.js")):
        asked = {}
        for page, words in re.findall(r'url:"en-US/(text/\w+/guide/[^?]+).*text:"(.*)"', index.read_text("utf-8")):
            asked.setdefault(index.parent / page, []).append(" ".join(words.replace("--", " ").split()))
        for path, questions in sorted(asked.items()):
            tree = BeautifulSoup(path.read_bytes(), "lxml").find(id="DisplayArea")
            for hidden in tree.select(".relatedtopics, [hidden], footer"):
                hidden.extract()
            topics.setdefault(path.parent, []).append((path, tree, questions[:2]))
    for folder, found in topics.items():
        text, cases = f"# The {folder.name} manual\n\n", []
        for path, tree, questions in found:
            title, _, body = Converter(True).convert_soup(tree).strip().partition("\n")
            body = re.sub("(?m)^ *#+ ", "### ", body.strip())
            if title.startswith("#") and len(body) > 100:
                text += f"## {title.lstrip('# ')}\n\n{body}\n\n"
                if len(body) < SHORT_SECTION and "### " not in body and is_for_tuning(path) == tuning:
                    cases += [(question, body) for question in questions if question]
        yield from (Case("A manual", text, question, [body]) for question, body in cases)
