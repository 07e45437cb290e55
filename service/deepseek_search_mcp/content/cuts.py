"""Where text may be cut."""

import re

# In order of preference. Each is matched at the start of a window, and takes as much of it as it can.
_PLACES = [
    re.compile(f"(?s).*(?:{end})")
    for end in (r"\n\n", r"\n", r"[.!?][\"')”’]?\s|[。！？؟।][”」』）]?", r"[;:,]\s|[；，、]", r"\s")
]


def cut(text: str, start: int, room: int) -> int:
    """The end of a piece that begins at `start`: at the best break, between half of `room` and all of it."""
    end = start + room
    if end >= len(text):
        return len(text)
    for place in _PLACES:
        if match := place.match(text, start + room // 2, end):
            return match.end()
    return end
