"""What a model is told about the tools.

The schemas are flat, with one type for each property: some model APIs reject `anyOf` or `format`, and one bad
schema fails every request of a session.
"""

from mcp import types

from ...auth.profiles import Profile
from ...config.settings import Settings
from ...core.requests import FRESHNESS_DAYS, MIN_CHARS


def catalog(settings: Settings, profile: Profile) -> list[types.Tool]:
    if seconds := settings.cache_seconds:
        search_cost = f"Each call costs money, unless it repeats one from the last {seconds} s."
        fetch_cost = f"Each page costs money; for {seconds} s, further offsets and questions on it are free."
    else:
        search_cost = "Each call costs money."
        fetch_cost = "Each call costs money, each further offset or question too."
    limit = profile.output_limit(settings.max_output_chars)
    search = _tool(
        "search",
        "Web search",
        "Search the web. Returns numbered hits with URL, date and summary. Operators: site:example.com "
        '(join several with OR), -site:, "phrase", -word, lang:zh, after:2026-01-31, before:2026-12-31 '
        f"(always full dates). {search_cost}",
        query={"type": "string", "description": "At most 128 characters, operators included."},
        count={"type": "integer", "minimum": 1, "maximum": 50, "description": "Hits; default 10. Same price for any."},
        freshness={
            "type": "string",
            "enum": list(FRESHNESS_DAYS),
            "description": "Only pages this recent. Use it instead of guessing today's date.",
        },
        need_content={"type": "boolean", "description": "Also return page text, at no extra price."},
        max_chars=_max_chars(f"Default 800 a hit, or {limit} with need_content; at most {limit}."),
    )
    fetch = _tool(
        "fetch",
        "Read a web page",
        "Read a public web page as Markdown. PDFs cannot be fetched. For a long page, give `question` to get only "
        "the passages that answer it. A `question` in double quotes finds every occurrence of that exact text. "
        + fetch_cost,
        url={"type": "string", "description": "A whole http:// or https:// URL."},
        question={"type": "string", "description": "Ask in the page's language. At most 256 characters."},
        offset={"type": "integer", "minimum": 0, "description": "Continue from an offset=N in an earlier result."},
        max_chars=_max_chars(f"Default and at most {limit}; default {min(limit, 4000)} with question."),
    )
    return [tool for tool in (search, fetch) if tool.name in profile.tools]


def _max_chars(default: str) -> dict[str, object]:
    return {"type": "integer", "minimum": MIN_CHARS, "description": f"Longest result. {default}"}


def _tool(name: str, title: str, description: str, **properties: dict[str, object]) -> types.Tool:
    """The first property is the required one."""
    return types.Tool(
        name=name,
        title=title,
        description=description,
        inputSchema={"type": "object", "properties": properties, "required": list(properties)[:1]},
        annotations=types.ToolAnnotations(readOnlyHint=True, destructiveHint=False, openWorldHint=True),
    )
