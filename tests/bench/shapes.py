"""Awkward pages and questions, from a seeded generator, and what they cost beside prose."""

import json
import random
import statistics
import time

from deepseek_search_mcp.deepseek.wire import parse_object, read_page
from deepseek_search_mcp.fake.fixtures import escape, prose
from deepseek_search_mcp.render.page import render_page

MB = 2**20
HAN = [chr(0x4E00 + 7 * number) for number in range(120)]
LETTERS = "abcdefghijklmnopqrstuvwxyz"
# Each makes a piece of a page from a running number and a source of chance. A page repeats one piece, or mixes a few.
PIECES = {
    "short articles": lambda n, chance: f"第{n}条 应当履行。\n",
    "article references": lambda n, chance: f"依照第{n % 900}条",
    "dense Chinese": lambda n, chance: "".join(chance.choices(HAN, k=40)),
    "few Chinese characters": lambda n, chance: "".join(chance.choices(HAN[:12], k=20)) + "。\n\n",
    "tiny sections": lambda n, chance: f"{'#' * (n % 5 + 2)} Widget {n}\n\nA widget.\n\n",
    "comments": lambda n, chance: f"run it:\n\n# widget {n}\nx = 1\n",
    "underlines": lambda n, chance: "widget\n---\n",
    "releases": lambda n, chance: f"Changes with x 1.{n // 50}.{n % 50}\n\n  *) a widget\n\n",
    "versions": lambda n, chance: f"1.{n % 9}.{n % 7} ",
    "flags": lambda n, chance: f"-{chance.choice(LETTERS)}, --{chance.choice(LETTERS)}x\n    A flag.\n\n",
    "names": lambda n, chance: f"{chance.choice(LETTERS)}_{chance.choice(LETTERS)} (integer)\n\nA name.\n\n",
    "one-letter words": lambda n, chance: chance.choice(LETTERS) + " ",
    "one-letter lines": lambda n, chance: chance.choice(LETTERS) + "\n",
    "one-letter paragraphs": lambda n, chance: chance.choice(LETTERS) + "\n\n",
    "one endless word": lambda n, chance: "a" * 50,
    "words that begin alike": lambda n, chance: (
        f"{chance.choice(LETTERS)}idget{''.join(chance.choices(LETTERS, k=4))} "
    ),
    "camel case": lambda n, chance: "aB" * 5 + " ",
    "accents": lambda n, chance: "é ü ñ я ",
    "ligatures": lambda n, chance: "\ufdfa",
    "list items": lambda n, chance: f"- {chance.choice(LETTERS)}\n\n",
    "labels": lambda n, chance: "a:\n\n",
    "tiny tables": lambda n, chance: "a|b\n-|-\n",
    "fences": lambda n, chance: "```\na\n\n",
    "backslashes": lambda n, chance: "\\a",
    "control characters": lambda n, chance: "a\r\u202e",
    "white space": lambda n, chance: " " * 50 + "\n" * (n % 2000 == 0),
    "short sentences": lambda n, chance: "A. ",
}
QUESTIONS = {
    "plain": "how long does the widget spring hold its tension",
    "articles": " ".join(f"第{n}条" for n in range(1, 60)),
    "Chinese": "".join(random.Random(1).choices(HAN, k=256)),
    "few Chinese characters": "".join(random.Random(1).choices(HAN[:12], k=256)),
    "letters": " ".join(LETTERS) + " é ü я " + " ".join(a + b for a in "ab" for b in LETTERS),
    "words that begin alike": " ".join(f"{letter}idget" for letter in LETTERS),
    "versions": " ".join(f"1.{a}.{b}" for a in range(9) for b in range(7)),
    "a range": "between 1.0.1 and 1.150.3",
    "flags": " ".join(f"-{letter} --{letter}x" for letter in LETTERS),
    "names": " ".join(f"{a}_{b}" for a in "abc" for b in LETTERS),
    "one name": "a_b",
    "quoted": '"a"',
    "long quoted": f'"{"a " * 100}!"',
    "long word": "a" * 250 + "b",
}
MIXTURES, ROUNDS = 6, 5


def reply(kinds, size, seed=0):
    """DeepSeek's reply of about `size` bytes, for a page that is made of those kinds of piece."""
    chance, pieces, length = random.Random(seed), [], 0
    while length < size:
        make = PIECES[chance.choice(kinds)]
        run = escape("".join(make(len(pieces) * 20 + number, chance) for number in range(20)))
        pieces.append(json.dumps(run, ensure_ascii=False)[1:-1].encode())
        length += len(pieces[-1])
    return b'{"title":"","content":"%s"}' % b"".join(pieces[:-1])


def prose_reply(size):
    return json.dumps({"title": "", "content": escape(prose(size * 6 // 10))}, ensure_ascii=False).encode()


def seconds(body, question, rounds=1):
    """The least CPU that decoding the reply and answering the question took."""
    times = []
    for _ in range(rounds):
        began = time.process_time()
        render_page(read_page(parse_object(body), True), "https://example.com/", 4000, question=question[:256])
        times.append(time.process_time() - began)
    return min(times)


def costs():
    """For each shape with its costliest question: its CPU against that of prose, and at 8 MB against 2 MB."""
    chance, usual = random.Random(20), prose_reply(2 * MB)
    for kinds in [[kind] for kind in PIECES] + [chance.sample(list(PIECES), 3) for _ in range(MIXTURES)]:
        body, long_body = reply(kinds, 2 * MB), reply(kinds, 8 * MB)
        name = max(QUESTIONS, key=lambda name: seconds(body, QUESTIONS[name]))
        work = (usual, QUESTIONS["plain"]), (body, QUESTIONS[name]), (long_body, QUESTIONS[name])
        rounds = [[seconds(*each) for each in work] for _ in range(ROUNDS)]  # The machine's speed varies.
        against_prose, growth = (statistics.median(times[n + 1] / times[n] for times in rounds) for n in (0, 1))
        yield against_prose, growth, f"{' + '.join(kinds)}, with the question '{name}'"


async def awkward_pages(rig):
    yield "CPU s: a question on 2 MB of prose", seconds(prose_reply(2 * MB), QUESTIONS["plain"], 5)
    figures = list(costs())
    for index, title in enumerate(("CPU against prose", "CPU at 8 MB against 2 MB")):
        for figure in sorted(figures, key=lambda figure: -figure[index])[:3]:
            yield f"{title}: {figure[2]}", figure[index]


EXPERIMENTS = [awkward_pages]
