"""Search hits as a tool result."""

from collections.abc import Sequence

from ..content.clean import clean, one_line, whole_url
from ..content.cuts import cut
from ..content.excerpts import Overhead, choose_excerpts
from ..content.question import Question
from ..content.sections import Document
from ..core.query import search_words
from ..core.results import Hit
from .notes import UNTRUSTED, bracketed

_RELEVANT = 1.5  # DeepSeek's own mark for a good hit
_WEAK = "Every hit has low relevance. Consider other words."
_NONE_LEFT = "No hits are left. Try other words, or fewer restrictions."
_CUT = " [cut]"
_PAGE_TEXT = "\nPage text:"
_GAP = "[…]\n"
_GAP_OVERHEAD = Overhead(label=lambda start, headings: len(f"\n> {_GAP}"), cut_mark=0)
_LEAST_TEXT = 60  # A hit is dropped rather than shown with less.
_LEAST_EXCERPT = 200  # With less room than this, a hit's page text would be only scraps, so it is left out.


def render_hits(
    hits: list[Hit], query: str, max_chars: int, with_content: bool = False, notes: Sequence[str] = ()
) -> str:
    if not hits:
        return bracketed(notes, max_chars - len(_NONE_LEFT)) + _NONE_LEFT
    weak = all(hit.relevance is not None and hit.relevance < _RELEVANT for hit in hits)
    header = bracketed([*notes, _WEAK] if weak else notes, max_chars // 2) + UNTRUSTED
    room = max_chars - len(header)
    heads, shown = _fit(hits, room, with_content)
    footer = ""
    if len(shown) < len(hits):
        heads, shown = _fit(hits, room - len(_dropped(len(hits), len(hits))), with_content)
        footer = _dropped(len(hits) - len(shown), len(hits))
    shares = _share([_need(hit, with_content) for hit in shown], room - len(footer) - sum(map(len, heads)))
    question = Question(search_words(query)) if with_content else None
    bodies = (_body(hit, share, question) for hit, share in zip(shown, shares, strict=True))
    return header + "".join(head + body for head, body in zip(heads, bodies, strict=True)) + footer


def _dropped(count: int, total: int) -> str:
    return f"\n\n[{count} of {total} hits dropped because they did not fit. Raise max_chars.]"


def _fit(hits: list[Hit], room: int, with_content: bool) -> tuple[list[str], list[Hit]]:
    """The hits that there is room for, best first, and the lines that name them."""
    heads: list[str] = []
    shown: list[Hit] = []
    for hit in hits:
        head = _head(len(shown) + 1, hit)
        least = len(head) + min(_LEAST_TEXT, _need(hit, with_content))
        if least <= room:
            room -= least
            heads.append(head)
            shown.append(hit)
    return heads, shown


def _head(number: int, hit: Hit) -> str:
    facts = [
        "" if hit.authority is None else f"Authority: {hit.authority}/4",
        f"Published: {hit.published}" if hit.published else "",
        f"Site: {site}" if (site := one_line(hit.site, 50).replace("|", "/")) else "",
    ]
    line = " | ".join(filter(None, facts))
    title = one_line(hit.title, 150) or "(no title)"
    return f"\n\n{number}. {title}\nURL: {whole_url(hit.url)}" + (f"\n{line}" if line else "")


def _share(needs: list[int], room: int) -> list[int]:
    """Equal shares, with what the short ones leave going to the long ones."""
    shares = [0] * len(needs)
    for served, index in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        shares[index] = min(needs[index], room // (len(needs) - served))
        room -= shares[index]
    return shares


def _quoted_length(text: str) -> int:
    return len(text) + 2 * text.count("\n") + 3 if text else 0


def _need(hit: Hit, with_content: bool) -> int:
    content = len(_PAGE_TEXT) + _quoted_length(hit.content) if with_content and hit.content else 0
    return _quoted_length(hit.summary) + content


def _body(hit: Hit, room: int, question: Question | None) -> str:
    if not (question and hit.content):
        return _quote(hit.summary, room)
    content_need = len(_PAGE_TEXT) + _quoted_length(hit.content)
    summary = _quote(hit.summary, max(room // 3, room - content_need))
    left = room - len(summary) - len(_PAGE_TEXT)
    if left >= min(_LEAST_EXCERPT, content_need - len(_PAGE_TEXT)):
        return summary + _PAGE_TEXT + _quote(_excerpt(clean(hit.content), question, left), left)
    if hit.summary:
        return _quote(hit.summary, room - len(_PAGE_TEXT + _CUT)) + _PAGE_TEXT + _CUT
    return _PAGE_TEXT + _quote(hit.content, left)


def _excerpt(text: str, question: Question, room: int) -> str:
    """The part of a page that best matches the query, marked where something is left out."""
    if _quoted_length(text) <= room:
        return text
    room = room * len(text) // _quoted_length(text) - len(_GAP) - 8
    chosen = choose_excerpts(Document(text), question, room, _GAP_OVERHEAD).shown
    pieces = [(_GAP if passage.start else "") + text[passage.start : passage.end].strip("\n") for passage in chosen]
    return "\n".join([*pieces, _GAP.strip()] if chosen[-1].end < len(text) else pieces) if chosen else text


def _quote(text: str, room: int) -> str:
    """Each line behind `> `, so that none can pass for the service's own. Cut from the end to fit."""
    quoted = "\n> " + clean(text[:room]).replace("\n\n", "\n").replace("\n", "\n> ") if text else ""
    if len(quoted) <= room and len(text) <= room:
        return quoted
    if room < len(_CUT) + 4:
        return ""
    return (quoted[: cut(quoted, 0, room - len(_CUT))].rstrip("\n> ") or "\n>") + _CUT
