"""How often a search's reply holds the answer, through the real server, beside plain truncation."""

import json
import re
from urllib.parse import urlsplit

import uvloop

from deepseek_search_mcp.core.query import shorten_query
from tests.support.client import Client

from .passages import comparable, holds
from .rig import Rig

SUMMARY_CHARS, PAGE_CHARS = 3500, 13_000
OWN_LINES = re.compile(
    r"^(?:\[(?:Today is|Untrusted|Repeats|\d+ of \d+ hits)|Authority: |[\d-]{10}$|Page text:).*", re.M
)
CALLS = {
    "2,000": {"max_chars": 2000},
    "4,000": {"max_chars": 4000},
    "default": {},
    "need_content": {"need_content": True},
}


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def realtimeqa(folder, years):
    """A question is kept if its right choice is in some page, is not in the question, and is not very short."""
    for path in sorted(path for year in years for path in folder.glob(f"**/past/{year}/*_qa.jsonl")):
        results = path.with_name(path.name.replace("_qa", "_gcs"))
        found = {line["question_id"]: line["search_result"] for line in lines(results)} if results.exists() else {}
        for line in lines(path):
            query, answer = line["question_sentence"], line["choices"][int(line["answer"][0])]
            hits = [
                hit | {"text": hit["text"][:PAGE_CHARS]}
                for hit in found.get(line["question_id"], [])
                if hit.get("text")
            ]
            wanted = comparable(answer)
            is_fair = len(wanted) >= 5 and wanted not in comparable(query)
            if is_fair and any(wanted in comparable(hit["text"]) for hit in hits):
                yield {"query": query, "answers": [answer], "hits": hits}


def deepseek_reply(item, need_content):
    results = [
        {
            "title": hit.get("title") or "",
            "site_name": urlsplit(hit["url"]).hostname,
            "authority": 3,
            "rerank_score": 2.4 - 0.05 * rank,
            "date": "2026-03-09T16:00:00+00:00",
            "url": hit["url"],
            "summary": hit["text"][:SUMMARY_CHARS],
            "content": hit["text"] if need_content else "",
        }
        for rank, hit in enumerate(item["hits"][:10])
    ]
    return {"results": results}


def truncated(item, max_chars):
    """Each hit's title and URL, and an equal share of the rest of the room for its start."""
    heads = [f"{number}. {hit.get('title')}\nURL: {hit['url']}\n" for number, hit in enumerate(item["hits"][:10], 1)]
    share = max(0, max_chars - sum(map(len, heads))) // len(heads)
    return "".join(head + hit["text"][:share] for head, hit in zip(heads, item["hits"], strict=False))


def answers(reply, item):
    reply = comparable(OWN_LINES.sub("", reply))
    return any(holds(reply, comparable(answer)) for answer in item["answers"])


async def measure(sets):
    async with Rig() as rig:
        client = Client(rig.serve().url)
        print(f"The answer is in the reply: ours (plain truncation)\n{'':<34}", *(f"{name:>15}" for name in CALLS))
        for name, items in sets.items():
            figures = []
            for arguments in CALLS.values():
                need_content, ours, plain = "need_content" in arguments, 0, 0
                for item in items:
                    rig.fake.ask("set", script="mock-raw=a", raw={"a": json.dumps(deepseek_reply(item, need_content))})
                    query = item["query"] if len(item["query"]) <= 128 else shorten_query(item["query"])
                    ours += answers((await client.search(query, **arguments)).text, item)
                    plain += answers(truncated(item, arguments.get("max_chars", 20000 if need_content else 8000)), item)
                figures.append(f"{ours / len(items):.1%} ({plain / len(items):.1%})".rjust(15))
            print(f"{name:<28} {len(items):5}", *figures, flush=True)


def main(*folders):
    """The folders hold files of queries with their hits, and checkouts of RealTimeQA."""
    sets = {}
    for folder in folders:
        sets |= {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in sorted(folder.glob("*.json"))}
        for name, years in ("RealTimeQA to 2024 (tuning)", (2022, 2023, 2024)), ("RealTimeQA 2025", (2025,)):
            if items := list(realtimeqa(folder, years)):
                sets[name] = items
    uvloop.run(measure(sets))
