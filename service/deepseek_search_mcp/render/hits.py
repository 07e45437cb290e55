"""Search hits as a tool result."""

from collections.abc import Sequence

from ..content.choice import GAP, Choice
from ..content.clean import clean, one_line, whole_url
from ..content.pool import Pool, PooledHit, Source
from ..content.question import Question
from ..core.query import search_words
from ..core.results import Hit
from .notes import UNTRUSTED, bracketed

_RELEVANT = 1.5  # DeepSeek's own mark for a good hit
_WEAK = "Every hit has low relevance. Consider other words."
_NONE_LEFT = "No hits are left. Try other words, or fewer restrictions."
_PAGE_TEXT = "\nPage text:"
_QUOTE = "> "  # Before each line of web text, so that none can pass for the service's own.
_REPEATS = "\n[Repeats the text of hit {}.]"
_LEAST_TEXT = 60  # A hit is dropped rather than given less room. The marks that it may need fit into this.
_LONGEST_UNIT = 800
_TIGHT_CHARS = 500  # With less room for each hit, the lines around it would take more than its text.
_HIGH_AUTHORITY = 3  # Most hits have that or more.


def render_hits(
    hits: list[Hit], query: str, max_chars: int, with_content: bool = False, notes: Sequence[str] = ()
) -> str:
    if not hits:
        return bracketed(notes, max_chars - len(_NONE_LEFT)) + _NONE_LEFT
    weak = all(hit.relevance is not None and hit.relevance < _RELEVANT for hit in hits)
    header = bracketed([*notes, _WEAK] if weak else notes, max_chars // 2) + UNTRUSTED
    room = max_chars - len(header)
    heads, sources = _fit(hits, room, with_content)
    footer = ""
    if len(heads) < len(hits):
        heads, sources = _fit(hits, room - len(_dropped(len(hits), len(hits))), with_content)
        footer = _dropped(len(hits) - len(heads), len(hits))
    room -= len(footer) + sum(map(len, heads))
    pool = Pool.of(sources, Question(search_words(query)), min(_LONGEST_UNIT, max(room * 3 // 4, _LEAST_TEXT)))
    choice = Choice(pool, len(_QUOTE), len(_PAGE_TEXT))
    choice.fill(room - sum(len(_REPEATS.format(hit.repeats + 1)) for hit in pool.hits if hit.repeats is not None))
    return header + "".join(head + _body(hit, choice) for head, hit in zip(heads, pool.hits, strict=True)) + footer


def source_of(hit: Hit, shown_title: str = "", with_content: bool = False) -> Source:
    page = clean(hit.content).strip() if with_content else ""
    return Source(shown_title, clean(hit.summary).strip(), clean(hit.snippet), page, hit.relevance)


def _dropped(count: int, total: int) -> str:
    return f"\n\n[{count} of {total} hits dropped because they did not fit. Raise max_chars.]"


def _fit(hits: list[Hit], room: int, with_content: bool) -> tuple[list[str], list[Source]]:
    """The lines that name the hits that there is room for, best first, and their texts."""
    heads: list[str] = []
    sources: list[Source] = []
    is_tight = room < _TIGHT_CHARS * len(hits)
    for hit in hits:
        title = one_line(hit.title, 150)
        head = f"\n\n{len(heads) + 1}. {title or '(no title)'}\nURL: {whole_url(hit.url)}{_facts(hit, title, is_tight)}"
        size = len(hit.summary) + (len(hit.snippet) if hit.snippet != hit.summary else 0)
        least = len(head) + (_LEAST_TEXT if with_content and hit.content else size and min(_LEAST_TEXT, 2 * size + 8))
        if least <= room:
            room -= least
            heads.append(head)
            sources.append(source_of(hit, title, with_content))
    return heads, sources


def _facts(hit: Hit, title: str, is_tight: bool) -> str:
    """A site's name is left out if the host or the title gives it. In little room, only a date and a warning stay."""
    authority = "" if hit.authority is None else f"Authority: {hit.authority}/4"
    if is_tight:
        facts = [authority if (hit.authority or 0) < _HIGH_AUTHORITY else "", str(hit.published or "")]
        return f"\n{line}" if (line := " | ".join(filter(None, facts))) else ""
    site = one_line(hit.site, 50).replace("|", "/")
    host = hit.url.partition("//")[2].partition("/")[0]
    is_given = site in title or _run_together(site.lower()) in _run_together(host)
    facts = [
        authority,
        f"Published: {hit.published}" if hit.published else "",
        "" if is_given else f"Site: {site}",
    ]
    return f"\n{line}" if (line := " | ".join(filter(None, facts))) else ""


def _run_together(name: str) -> str:
    return name.replace(" ", "").replace(".", "").replace("-", "")


def _body(hit: PooledHit, choice: Choice) -> str:
    summary, page = choice.text(hit.summary), choice.text(hit.page)
    if hit.repeats is None:
        return _quote(summary) + (page and _PAGE_TEXT + _quote(page))
    summary, page = ("" if text == GAP else text for text in (summary, page))
    return _REPEATS.format(hit.repeats + 1) + _quote(summary) + (page and _PAGE_TEXT + _quote(page))


def _quote(text: str) -> str:
    return text and f"\n{text}".replace("\n", f"\n{_QUOTE}")
