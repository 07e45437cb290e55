"""A long page's headings, with their offsets."""

from ..content.clean import one_line
from ..content.sections import Document, Section

_TITLE_CHARS = 50


def render_outline(document: Document, max_chars: int) -> str:
    """The outer headings come first. Of a level that does not fit, an evenly spread part is shown."""
    by_depth: dict[int, list[Section]] = {}
    for section in document.sections:
        if section.title:
            by_depth.setdefault(len(section.path()), []).append(section)
    total = sum(map(len, by_depth.values()))
    room = max_chars - len(_intro(total - 1, total))
    lines: dict[int, str] = {}
    for depth, (_, sections) in enumerate(sorted(by_depth.items())):
        step = max(1, len(sections) * 8 // max(room, 1))  # No line is shorter than this assumes.
        while True:
            added = {section.start: _line(section, depth) for section in sections[::step]}
            if (size := sum(map(len, added.values()))) <= room or step >= len(sections):
                break
            step += 1 + step // 4
        if size <= room:
            lines |= added
            room -= size
        if step > 1:
            break
    return _intro(len(lines), total) + "".join(line for _, line in sorted(lines.items())) if len(lines) > 1 else ""


def _intro(shown: int, total: int) -> str:
    return "[Headings, with offsets]\n" if shown == total else f"[{shown} of {total} headings, with offsets]\n"


def _line(section: Section, depth: int) -> str:
    # In a slice, only the last line may contain "offset=".
    title = one_line(section.title, _TITLE_CHARS).replace("offset=", "offset =")
    return f"{' ' * depth}{section.start}: {title}\n"
