"""The fake's results. Each says MOCK FIXTURE."""

import string
from functools import lru_cache

_ESCAPES = str.maketrans({mark: f"\\{mark}" for mark in string.punctuation})
_SENTENCES = (
    "A widget holds its tension for about {n} hours, after which the spring must be set again.",
    "先调弹簧，再调表盘：第 {n} 步完成以后，请检查指针是否回到零位。",
    "Run widget_tool --fast (see C:\\tmp) and compare reading no. {n} with the chart.",
    "如果温度超过 {n} 摄氏度，部件会略微膨胀，读数也会随之偏高。",
)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


@lru_cache(maxsize=128)
def prose(chars: int, seed: int = 0) -> str:
    """Markdown in English and Chinese, of exactly this length."""
    parts, length, n = ["# MOCK FIXTURE\n\n"], 0, seed
    while length < chars:
        n += 1
        part = _SENTENCES[n % 4].format(n=n) + (" " if n % 5 else "\n\n" if n % 20 else f"\n\n## Part {n // 20}\n\n")
        parts.append(part)
        length += len(part)
    return "".join(parts)[:chars]


def hits(query: str, count: int, need_content: bool, score: float, twins: bool) -> list[dict[str, object]]:
    """Ten of them make about 30 KB. With `twins`, the second is the first again under another fragment."""
    return [
        {
            "title": f"MOCK FIXTURE {n}: {query}",
            "site_name": None if n % 5 == 0 else "Example Docs",
            "site_icon": "https://cdn.deepseek.com/site-icons/example.com",
            "authority": 4 - n % 4,
            "rerank_score": score * (1 - n / 200),
            "date": None if n % 3 == 0 else "2026-03-09T16:00:00+00:00",
            "url": "https://docs.example.com/widgets/"
            + ("1#2" if twins and n == 2 else f"{n}#1" if n % 4 == 1 else f"{n}"),
            "summary": prose(1600, 100 * n),
            "snippet": prose(160, 100 * n),
            "content": prose(8000, 1000 * n) if need_content else "",
        }
        for n in range(1, count + 1)
    ]
