"""Tables for a terminal. rich's own take over a second for a large team."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len


def table(texts: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Columns of texts come first, and then those of numbers. A cell may have several lines."""
    lines = [(*texts, *numbers)]
    lines += [line for row in rows for line in zip_longest(*(cell.split("\n") for cell in row), fillvalue="")]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def aligned(column: int, cell: str) -> str:
        padding = " " * (widths[column] - cell_len(cell))
        return cell + padding if column < len(texts) else padding + cell

    header, *body = ("  ".join(aligned(*each) for each in enumerate(line)).rstrip() for line in lines)
    return "\n".join([header, "─" * (sum(widths) + 2 * len(widths) - 2), *body])
