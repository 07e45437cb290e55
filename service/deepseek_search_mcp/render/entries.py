"""The answer to a question that is just a name or a flag: the entries that define it."""

from bisect import bisect_left

from ..content.cuts import cut
from ..content.entries import find_entries
from ..content.identifiers import Identifier
from ..content.sections import Document
from ..content.selection import Excerpt
from .labels import cut_mark, label, show

_LEAST_CHARS = 80  # Of an entry that has to be cut.


def render_entries(document: Document, name: Identifier, max_chars: int, offset: int) -> str:
    """Returns "" if nothing defines the name."""
    text, total = document.text, len(document.text)
    positions = list(name.positions(name.comparable(text), offset))
    entries = find_entries(document, name, positions)
    room = max_chars - len(_ending(total, total, total, total))
    shown: dict[int, str] = {}
    left_out = []
    # Whole entries come first, so that one long entry cannot crowd out the others.
    for entry in sorted(entries, key=lambda entry: entry.end - entry.start > room // 2):
        header = entry.table_header
        parts = {header[0]: show(document, max_chars, Excerpt(*header))} if header and header[0] not in shown else {}
        free = room - sum(map(len, parts.values())) - len(label(document, max_chars, entry.start)) - 2
        end = entry.end
        if end - entry.start > free:
            if (free := free - len(cut_mark(total))) < _LEAST_CHARS:
                left_out.append(entry.start)
                continue
            end = cut(text, entry.start, free)
        parts[entry.start] = show(document, max_chars, Excerpt(entry.start, end, end < entry.end))
        shown |= parts
        room -= sum(map(len, parts.values()))
    if not shown:
        return ""
    inside = sum(bisect_left(positions, entry.end) - bisect_left(positions, entry.start) for entry in entries)
    ending = _ending(total, max(0, len(positions) - inside), len(left_out), min(left_out, default=0))
    return "".join(part for _, part in sorted(shown.items())) + ending


def _ending(total: int, mentions: int, left_out: int, first_left_out: int) -> str:
    ending = f"That is what defines the name. The page has {total} characters."
    if left_out:
        ending += f" {left_out} more did not fit; the first is at offset={first_left_out}."
    if mentions:
        ending += (
            f" {mentions} other {'mention' if mentions == 1 else 'mentions'}: put the name in double quotes to see all."
        )
    return f"[{ending}]"
