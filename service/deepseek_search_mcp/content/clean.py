"""Makes web text safe to show."""

import re

# All but controls, lone surrogates, and the invisible characters that reorder or hide text.
_KEPT = "\t\n -~\xa0-\u2027\u202f-\u2065\u206a-\ud7ff\ue000-\ufefe\uff00-\U000dffff\U000e0080-\U0010ffff"
_ALL_KEPT = re.compile(f"[{_KEPT}]*+")  # three times as fast as a search for the others
_UNWANTED = re.compile(f"[^{_KEPT}]")
_OTHER_LINE_END = re.compile("[\x0b\x0c\x85\u2028\u2029]")


def clean(text: str) -> str:
    """Keeps tabs, and makes every line end a line feed."""
    if _ALL_KEPT.fullmatch(text):
        return text
    return _UNWANTED.sub("", _OTHER_LINE_END.sub("\n", text.replace("\r\n", "\n").replace("\r", "\n")))


def one_line(text: str, limit: int) -> str:
    """For a title or a site's name, which must not be able to start a line of its own."""
    line = " ".join(clean(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def whole_url(url: str) -> str:
    return "%20".join(clean(url).split())
