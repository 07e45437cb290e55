"""How often `fetch` with `question` holds the answer, on XQuAD, and how long ranking takes."""

import json
import re
import time

from deepseek_search_mcp.core.results import Page
from deepseek_search_mcp.render.page import render_page

URL = "https://docs.example.com/articles/a-long-page-on-many-subjects"
TITLE = "A long page on many subjects - Example Docs"


def pages(path):
    """Paragraphs joined by blank lines; a page closes after the article that takes it past 100,000 characters."""
    text, questions = "", []
    for article in json.loads(path.read_text(encoding="utf-8"))["data"]:
        for paragraph in article["paragraphs"]:
            text += "\n\n" * bool(text)
            for item in paragraph["qas"]:
                answer = item["answers"][0]
                questions.append((item["question"], len(text) + answer["answer_start"], answer["text"]))
            text += paragraph["context"]
        if len(text) > 100_000:
            yield text, questions
            text, questions = "", []
    if text:
        yield text, questions


def holds(reply, start, answer):
    """Whether the reply has the answer at its own place in the page."""
    parts = re.split(r"^\[offset=(\d+)\].*\n", reply, flags=re.MULTILINE)
    return any(
        int(offset) <= start and passage.startswith(answer, start - int(offset))
        for offset, passage in zip(parts[1::2], parts[2::2], strict=True)
    )


def accuracy(path, max_chars):
    answered = [
        holds(render_page(Page(TITLE, text), URL, max_chars, question=question), start, answer)
        for text, questions in pages(path)
        for question, start, answer in questions
    ]
    return sum(answered), len(answered)


def speed(text, question):
    """Milliseconds for each 100,000 characters: the best of three."""
    times = []
    for _ in range(3):
        began = time.process_time()
        render_page(Page(TITLE, text), URL, 4000, question=question)
        times.append(time.process_time() - began)
    return min(times) * 1e8 / len(text)


def main(folder):
    shapes = {}
    for language in ("en", "zh"):
        path = folder / f"xquad.{language}.json"
        for max_chars in (2000, 4000):
            answered, asked = accuracy(path, max_chars)
            print(f"{language} max_chars={max_chars}: {answered} of {asked} = {answered / asked:.1%}", flush=True)
        text, questions = next(pages(path))
        longest = " ".join(question for question, _, _ in questions[::40])[:256]
        shapes[language] = text, questions[0][0]
        shapes[f"{language}, 256-character question"] = text, longest
        shapes[f"{language}, one line"] = text.replace("\n", " "), questions[0][0]
    shapes["one endless word"] = "x" * 1000, "x marks"
    shapes["one-letter lines"] = "a\n" * 1000, "a b"
    shapes["short sections"] = "## A heading\n\nA short section on widgets.\n\n" * 30, "widget heading"
    print("ms for 100,000 characters, on pages of 100,000, 500,000 and 2,097,152:")
    for name, (text, question) in shapes.items():
        figures = (speed((text * (size // len(text) + 1))[:size], question) for size in (100_000, 500_000, 2**21))
        print(f"  {name:<30}", *(f"{figure:6.1f}" for figure in figures), flush=True)
