"""Reads a CSV of people, as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from itertools import zip_longest
from typing import NamedTuple

from ..config.secret import ConfigError
from .profile_fields import FIELDS, NUMBERS

_COLUMNS = ("name", *FIELDS)
_DELIMITERS = ",;\t"
_DATE = re.compile(r"(\d{1,4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,4})日?(?: 0?0:00(?::00)?)?")


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # By column. Empty cells are left out.
    has_extra_cells: bool
    has_decimal_comma: bool  # Spreadsheets separate cells with semicolons where the comma is the decimal mark.


def read_rows(data: bytes) -> list[Row]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ConfigError('The file is not UTF-8 text (GBK, UTF-16 or a workbook, perhaps). Save it as "CSV UTF-8".')
    # The header is the line that names the most columns, so a title above it may hold anything.
    lines = io.StringIO(text, newline="").readlines()
    headers = [
        (sum(column in _COLUMNS for column in columns), -number, -_DELIMITERS.index(delimiter), delimiter, columns)
        for number, line in enumerate(lines[:100], 1)
        for delimiter in _DELIMITERS
        if "name" in (columns := [_column(cell) for cell in next(csv.reader([line[:10_000]], delimiter=delimiter), [])])
    ]
    if not headers:
        raise ConfigError(f"The file has no header with a column `name`. Its other columns may be {', '.join(FIELDS)}.")
    _, negative_number, _, delimiter, columns = max(headers)
    _check_header(-negative_number, columns)
    return list(_rows(lines, -negative_number, delimiter, columns))


def plain_cells(row: Row) -> dict[str, str]:
    """The cells as the flags of `token add` would have them. Raises ValueError for one that is ambiguous."""
    if row.has_extra_cells:
        raise ValueError("it has a value in a column without a header; put a value with a comma in double quotes")
    cells = dict(row.cells)
    for column in cells.keys() & {"name", "group"}:
        cells[column] = cells[column].removeprefix("'")  # It keeps a spreadsheet from taking a name for a number.
    for column in cells.keys() & NUMBERS:
        cells[column] = _number(column, unicodedata.normalize("NFKC", cells[column]), row.has_decimal_comma)
    if "expires" in cells:
        cells["expires"] = _day(unicodedata.normalize("NFKC", cells["expires"]))
    return cells


def _column(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", cell).lower()).strip("_")


def _check_header(line: int, columns: list[str]) -> None:
    for position, column in enumerate(columns, 1):
        if column and column not in _COLUMNS:
            raise ConfigError(f"Line {line}: column {position} ({column[:30]!r}) is not one of {', '.join(_COLUMNS)}.")
        if column and columns.index(column) < position - 1:
            raise ConfigError(f"Line {line}: the column {column} appears twice.")


def _rows(lines: list[str], header_line: int, delimiter: str, columns: list[str]) -> Iterator[Row]:
    reader = csv.reader(lines[header_line:], delimiter=delimiter, strict=True, skipinitialspace=True)
    line = header_line + 1
    try:
        for values in reader:
            cells = [
                (column, value.strip()) for column, value in zip_longest(columns, values, fillvalue="") if value.strip()
            ]
            if not all(
                column == _column(value) for column, value in cells
            ):  # It is neither empty nor the header again.
                yield Row(line, dict(cells), not all(column for column, _ in cells), delimiter == ";")
            line = header_line + reader.line_num + 1
    except csv.Error:
        raise ConfigError(f"Line {line}: a double quote is not closed, or is not doubled inside a value.") from None


def _number(column: str, text: str, has_decimal_comma: bool) -> str:
    is_money = column.endswith("budget")
    if re.fullmatch(r"[1-9]\d{0,2}[,.]\d{3}" if has_decimal_comma else r"[1-9]\d{0,2},\d{3}", text):
        if is_money:
            raise ValueError(
                f"{column}: {text} is ambiguous, as its mark may separate thousands or decimals; leave it out"
            )
        return text[:-4] + text[-3:]
    if re.fullmatch(r"\d{1,3}(?:,\d{3})+\.\d+", text):
        return text.replace(",", "")
    return text.replace(".", "").replace(",", ".") if re.fullmatch(r"(?:\d+|\d{1,3}(?:\.\d{3})+),\d+", text) else text


def _day(text: str) -> str:
    if not (parts := _DATE.fullmatch(text)):
        return text
    first, second, third = map(int, parts.groups())
    if len(parts[1]) < 4 and (len(parts[3]) < 4 or (max(first, second) <= 12 and first != second)):
        raise ValueError(f"expires: the date {text} is ambiguous; write the year first, as in 2027-03-31")
    year, month, day = (first, second, third) if len(parts[1]) == 4 else (third, min(first, second), max(first, second))
    try:
        return str(date(year, month, day))
    except ValueError:
        raise ValueError(f"expires: there is no such date as {text}") from None
