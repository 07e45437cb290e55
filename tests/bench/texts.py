"""Seeded text that does not repeat itself, with the word frequencies and sentence lengths of news."""

import itertools
import json
import random

_CHANCE = random.Random(21)
WORDS = ["the", "of", "and", "to", "in", "a", "is", "that"] + [
    "".join(_CHANCE.choice("bcdfghklmnprstvw") + _CHANCE.choice("aeiou") for _ in range(_CHANCE.randint(2, 4)))
    for _ in range(8000)
]
FREQUENCIES = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))  # Zipf's law
QUERY = f"{WORDS[30]} {WORDS[120]} of the {WORDS[400]} {WORDS[60]}"


def sentences(chars, chance):
    while chars > 0:
        words = chance.choices(WORDS, cum_weights=FREQUENCIES, k=chance.randint(8, 32))
        sentence = " ".join(words).capitalize() + "." + chance.choice([" ", " ", "\n\n"])
        chars -= len(sentence)
        yield sentence


def search_reply(need_content=False):
    """Ten hits, which make 30 KB without their page text."""
    chance, results = random.Random(1), []
    for number in range(1, 11):
        page = list(sentences(8000, chance))
        summary = page[: next(count for count in itertools.count() if len("".join(page[:count])) > 2400)]
        results.append(
            {
                "title": f"MOCK FIXTURE {number}: {' '.join(chance.sample(WORDS, 5))}",
                "site_name": "Example News",
                "authority": 3,
                "rerank_score": 2.4 - 0.05 * number,
                "date": "2026-03-09T16:00:00+00:00",
                "url": f"https://news{number}.example.com/2026/03/{'-'.join(chance.sample(WORDS, 4))}",
                "summary": "".join(summary).strip(),
                "snippet": " ... ".join(sentence.strip() for sentence in chance.sample(summary, 2)),
                "content": "".join(page) if need_content else "",
            }
        )
    return json.dumps({"results": results})
