"""Finding one's way in a long page: its outline, and the section that a URL's fragment names."""

import re
from urllib.parse import unquote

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


def section_for_fragment(document: Document, url: str) -> Section | None:
    """Sites make anchors from headings in many ways, so only the letters and digits are compared."""
    fragment = unquote(url.partition("#")[2]).removeprefix("user-content-")
    # DeepSeek adds fragments such as #1 to its hits, and #/ and #! are routes.
    if fragment.isdecimal() or fragment.startswith(("/", "!")) or not (wanted := _letters_and_digits(fragment)):
        return None
    titles = {section: _letters_and_digits(section.title) for section in document.sections}
    exact = (section for section, title in titles.items() if wanted in (title, title.replace(".", "")))
    numbered = (section for section, title in titles.items() if title.lstrip("0123456789.") == wanted)
    return next(exact, None) or next(numbered, None)


def _letters_and_digits(text: str) -> str:
    """A dot stays between two numbers, so that 12.1.4 and 1.21.4 differ."""
    return re.sub(r"[^\w.]|_|(?<!\d)\.|\.(?!\d)", "", re.sub(r"(?<=\d)[-_](?=\d)", ".", text.casefold()))
