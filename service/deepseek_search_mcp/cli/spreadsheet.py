"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

# What a spreadsheet would take for a formula, a number, a truth value or a date.
_NOT_TEXT = re.compile(r"[\W\d]|(?:true|false)$|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*[-.]?\d", re.I)
_NAMES = ("name", "profile", "group")


def print_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    writer = csv.DictWriter(output := io.StringIO(), columns)
    writer.writeheader()
    for row in rows:
        writer.writerow({**row, **{key: f"'{row[key]}" for key in _NAMES if _NOT_TEXT.match(str(row.get(key) or ""))}})
    text = output.getvalue()
    sys.stdout.buffer.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))  # Excel needs the BOM.
