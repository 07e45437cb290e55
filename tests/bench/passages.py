"""How often the reply to a `question` holds the whole evidence, beside plain BM25, and how long ranking takes."""

import functools
import json
import math
import re
import time
import unicodedata
from collections import Counter

import Stemmer

from deepseek_search_mcp.core.results import Page
from deepseek_search_mcp.render.page import render_page

URL = "https://docs.example.com/articles/a-long-page-on-many-subjects"
MAX_CHARS = 4000
OWN_LINES = re.compile(
    r"^(?:\[(?:offset=|Continues at|These passages|Not found|Untrusted|The match is weak)|Title: |URL: ).*", re.M
)
STEMMER = Stemmer.Stemmer("english")


def ours(title, text, question):
    return OWN_LINES.sub("", render_page(Page(title, text), URL, MAX_CHARS, question=question))


def tokens(text):
    return STEMMER.stemWords(re.findall("[a-z0-9]+", text.lower())) + re.findall("(?=([\u3400-\u9fff]{2}))", text)


@functools.lru_cache(maxsize=1)
def chunked(text):
    chunks = re.findall(r"(?s).{1,400}\Z|.{200,400}(?:\n|\. |。)|.{400}", text)
    return chunks, [Counter(tokens(chunk)) for chunk in chunks]


def plain_bm25(title, text, question):
    """Stems and pairs of Chinese characters, in chunks of about 400 characters, with about the same room for text."""
    (chunks, counts), asked = chunked(text), set(tokens(question))
    holders = {term: sum(term in count for count in counts) for term in asked}
    rarity = {term: math.log(1 + (len(chunks) - n + 0.5) / (n + 0.5)) for term, n in holders.items()}

    def score(index):
        damping = 1.2 * (0.25 + 0.75 * len(chunks[index]) * len(chunks) / len(text))
        return sum(rarity[term] * counts[index][term] / (counts[index][term] + damping) for term in asked)

    chosen, room = [], MAX_CHARS - 400
    for index in sorted(range(len(chunks)), key=score, reverse=True):
        if len(chunks[index]) <= room:
            chosen.append(index)
            room -= len(chunks[index])
    return "".join(chunks[index] for index in sorted(chosen))


def comparable(text):
    return re.sub(r"[\s#*_`|>\\\[\]()-]+", "", unicodedata.normalize("NFKC", text).casefold())


def holds(reply, evidence):
    """Whether 90% of the evidence is in the reply, in runs of 20 characters or more."""
    if evidence in reply:
        return True
    runs = [start for start in range(len(evidence) - 19) if evidence[start : start + 20] in reply]
    return len({start + step for start in runs for step in range(20)}) >= 0.9 * len(evidence)


def accuracy(answer, documents):
    found = []
    for document in documents:
        for item in document["questions"]:
            reply = comparable(answer(document["title"], document["text"], item["question"][:256]))
            found.append(all(holds(reply, comparable(evidence)) for evidence in item["evidence"]))
    return sum(found) / len(found)


def xquad_pages(path):
    """Paragraphs joined into pages of just over 100,000 characters. The evidence is the answer in its place."""
    page = {"title": "A long page on many subjects - Example Docs", "text": "", "questions": []}
    for article in json.loads(path.read_text(encoding="utf-8"))["data"]:
        for paragraph in article["paragraphs"]:
            page["text"] += "\n\n" * bool(page["text"]) + paragraph["context"]
            for item in paragraph["qas"]:
                start, answer = item["answers"][0]["answer_start"], item["answers"][0]["text"]
                around = paragraph["context"][max(0, start - 5) : start + len(answer) + 1]
                page["questions"].append({"question": item["question"], "evidence": [around]})
        if len(page["text"]) > 100_000:
            yield page
            page = page | {"text": "", "questions": []}
    if page["text"]:
        yield page


def load(folders):
    for path in sorted(path for folder in folders for path in folder.glob("*.json")):
        is_xquad = path.name.startswith("xquad")
        yield path.stem, list(xquad_pages(path)) if is_xquad else json.loads(path.read_text(encoding="utf-8"))


def speed(text, question):
    """Milliseconds for each 100,000 characters: the best of three."""
    times = []
    for _ in range(3):
        began = time.process_time()
        render_page(Page("Title", text), URL, MAX_CHARS, question=question)
        times.append(time.process_time() - began)
    return min(times) * 1e8 / len(text)


def shapes(sets):
    for name, documents in sets.items():
        text, questions = documents[0]["text"], [item["question"] for item in documents[0]["questions"]]
        yield name, text, questions[0]
        if name.startswith("xquad"):
            yield f"{name}, longest question", text, " ".join(questions[::40])[:256]
            yield f"{name}, one line", text.replace("\n", " "), questions[0]
    yield "one endless word", "x" * 1000, "x marks"
    yield "one-letter lines", "a\n" * 1000, "a b"
    yield "one run of spaces in a table", "|-" + " " * 2**21, "foo"
    yield "short sections", "## A heading\n\nA short section on widgets.\n\n" * 30, "widget heading"


def main(*folders):
    sets = dict(load(folders))
    print(f"Whole evidence in a reply of {MAX_CHARS} characters:\n  {'set':<10} questions    ours  plain BM25")
    for name, documents in sets.items():
        count = sum(len(document["questions"]) for document in documents)
        print(
            f"  {name:<10} {count:9} {accuracy(ours, documents):7.1%} {accuracy(plain_bm25, documents):11.1%}",
            flush=True,
        )
    print("ms for 100,000 characters, on pages of 100,000, 500,000 and 2,097,152:")
    for name, text, question in shapes(sets):
        figures = (speed((text * (size // len(text) + 1))[:size], question) for size in (100_000, 500_000, 2**21))
        print(f"  {name:<30}", *(f"{figure:6.1f}" for figure in figures), flush=True)
