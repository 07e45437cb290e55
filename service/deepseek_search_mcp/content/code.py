"""Tells code from prose. DeepSeek strips the fences from an HTML page's code, and perhaps its indentation."""

import re
from collections.abc import Iterator

from .markdown import Heading

_CODE = re.compile(r"\s*(?:[$>]+ |\./|[a-z_][\w.-]*(?:$|[ (\[=:])|[A-Z_]+[ =]\S|.*(?: = |\w\(|[;{}\\]$))")
_SENTENCE_END = tuple(".!?。！？")
_COMMAND = re.compile(r"[*`]*(?:[a-z][\w.+-]*(?:[ *`]|$)|[.~]?/|[A-Z_]+=|\. |\w+ --?[a-z]|\d[a-z]+ [a-z]\b)")
_ONLY_WORDS = re.compile(r"[a-z ]+")
# At the start of a paragraph: indentation, a prompt, a comment, a fence, a small letter or SQL.
CODE_START = re.compile(r" {2,}\S|\t|[*`]*(?:[$%#>]+|\w+=?[#>]) |```|[a-z./{}<\[]|[A-Z]{3,}[ =]\S")


def is_code(line: str) -> bool:
    return bool(line) and not line.rstrip().endswith(_SENTENCE_END) and _CODE.match(line) is not None


def without_comments(text: str, title: str, headings: list[Heading], has_fences: bool) -> Iterator[Heading]:
    """Leaves out the root prompts and comments, as in `# systemctl daemon-reload`, which look like headings."""
    has_subheadings = has_capitals = is_spaced = follows_comment = False
    for heading in headings:
        is_plainly_a_heading = not heading.start or (heading.level > 1 and text.startswith("\n", heading.end))
        if is_plainly_a_heading or heading.title.endswith("¶") or title.startswith(heading.title.replace("`", "")):
            is_spaced = text.startswith("\n", heading.end)
        elif text[heading.start : heading.start + 4].lstrip().startswith("#"):
            # Few titles start with a small letter, unless that is the style of all the page's titles.
            is_out_of_style = has_subheadings or (not has_fences and (has_capitals or _has_arguments(text, heading)))
            if heading.level == 1 and is_out_of_style and _COMMAND.match(heading.title):
                continue
            ends_code = follows_comment and has_subheadings and _ends_code(text, heading)
            if not has_fences and (ends_code or _is_comment(text, heading, has_subheadings, is_spaced)):
                follows_comment = True
                continue
        elif is_spaced and text.startswith(" ", heading.end) and text.startswith("-", heading.end - 2):
            continue  # It is the header of a table that a program printed.
        follows_comment = False
        has_subheadings |= heading.level > 1
        has_capitals |= not _ONLY_WORDS.fullmatch(heading.title)
        yield heading


def _has_arguments(text: str, heading: Heading) -> bool:
    """It follows a sentence, and a word after its first is no plain one."""
    is_after_sentence = text[max(0, heading.start - 4) : heading.start].rstrip().endswith(_SENTENCE_END)
    return is_after_sentence and re.search(r" [a-z]*[-/=]\S", heading.title) is not None


def _ends_code(text: str, heading: Heading) -> bool:
    """Code is above it, and it has no text of its own below."""
    above = text[max(0, heading.start - 200) : heading.start].rstrip().rpartition("\n")[2]
    return heading.level == 1 and is_code(above) and text[heading.end : heading.end + 200].lstrip()[:1] in ("", "#")


def _is_comment(text: str, heading: Heading, has_subheadings: bool, is_spaced: bool) -> bool:
    """`is_spaced` tells whether the page puts a blank line below its headings."""
    above = text[max(0, heading.start - 200) : heading.start - 1].rpartition("\n")[2]
    following = text[heading.end : heading.end + 200]
    below = following.partition("\n")[0]
    if heading.level > 1:
        return is_code(above) and is_code(below)
    if any(is_code(line) or line.startswith("# ") for line in (above, below)):
        return True
    # A colon introduces an example, and never a new top-level section.
    if text[max(0, heading.start - 4) : heading.start].rstrip().endswith((":", "：")):
        return True
    # Below subheadings, a new top-level heading is rare. It has blank lines around it, and is no sentence.
    return has_subheadings and (
        bool((above or below) if is_spaced else (above and below))
        or heading.title.endswith((".", ":"))
        or is_code(following.lstrip("\n").partition("\n")[0])
    )
