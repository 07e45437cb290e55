"""The `token import` command. It is all or nothing."""

import sys
import unicodedata
from pathlib import Path
from typing import Any

from ..auth.profiles import Grant, normal_name
from ..auth.tokens_file import TokensFile
from ..auth.tokens_format import check_fields
from ..config.secret import ConfigError
from ..content.clean import one_line
from .people_csv import Row, plain_cells, read_rows
from .profile_fields import RELATIVE_EXPIRY, has_past_expiry, parse_fields, tokens_file
from .spreadsheet import print_csv

_TOTAL_ROWS = ("total", "totals", "subtotal", "sum", "合计", "总计", "小计", "汇总")


def run(path: str, dry_run: bool) -> None:
    try:
        rows = read_rows(sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
    except OSError as error:
        raise ConfigError(f"FILE: cannot read it ({error.strerror}).") from None
    file = tokens_file()
    with file.transaction(create=True, dry_run=dry_run) as document:
        work = _Import(file, document)
        if problems := [problem for row in rows if (problem := work.apply(row))]:
            raise ConfigError(*problems, "Nothing was imported.")
        if not dry_run:
            _print_tokens(work.tokens)
    counts = f"{len(work.tokens)} new, {work.changed} changed, {len(rows) - len(work.tokens) - work.changed} unchanged."
    if dry_run:
        print(
            *work.changes,
            *work.notes,
            f"This was a dry run, and nothing was written: {counts}",
            sep="\n",
            file=sys.stderr,
        )
        return
    shown = " The new tokens are shown only now." * bool(work.tokens)
    print(*work.notes, f"Imported: {counts}{shown}", sep="\n", file=sys.stderr)


def _print_tokens(tokens: dict[str, str]) -> None:
    """It comes before the file is written, so that nobody is added whose token was lost."""
    try:
        print_csv(("name", "token"), ({"name": name, "token": token} for name, token in tokens.items()))
        sys.stdout.buffer.flush()
    except OSError as error:
        raise ConfigError(f"The tokens could not be printed ({error.strerror}), so nothing was imported.") from None


class _Import:
    def __init__(self, file: TokensFile, document: dict[str, Any]) -> None:
        self.tokens: dict[str, str] = {}
        self.changed = 0
        self.changes: list[str] = []
        self.notes: list[str] = []
        self._file = file
        self._registry = file.registry()
        self._entries = {unicodedata.normalize("NFC", name): entry for name, entry in document.items()}
        self._newest: dict[str, Grant] = {
            grant.profile.name: grant for grant in self._registry.grants.values() if not grant.expired
        }
        self._lines: dict[str, int] = {}
        self._spellings = {
            "name": {name.casefold(): name for name in self._registry.profiles},
            "group": {name.casefold(): name for name in self._registry.groups},
        }

    def apply(self, row: Row) -> str | None:
        """Returns what is wrong with the row."""
        try:
            cells = plain_cells(row)
            name = normal_name(cells.get("name", ""))
            if (first := self._lines.setdefault(name, row.line)) != row.line:
                raise ValueError(f"{name} is already on line {first}")
            fields = parse_fields(cells)
            check_fields({key: value for key, value in fields.items() if key != "expires"})
            if group := fields.get("group"):
                self._check_spelling("group", normal_name(group), normal_name(group) in self._registry.groups)
            self._check_spelling("name", name, name in self._registry.profiles)
            if name not in self._registry.profiles:
                self._add(name, fields)
            else:
                self._change(name, fields, bool(RELATIVE_EXPIRY.fullmatch(cells.get("expires", ""))))
        except ValueError as error:
            return f"Line {row.line}: {error}."
        return None

    def _check_spelling(self, column: str, name: str, exists: bool) -> None:
        if not exists and (other := self._spellings[column].setdefault(name.casefold(), name)) != name:
            raise ValueError(f"the {column} {name} differs from {other} only in letter case")

    def _add(self, name: str, fields: dict[str, Any]) -> None:
        if name.casefold() in _TOTAL_ROWS:
            raise ValueError(
                f"this looks like a row of totals; delete it or, for a real profile, run `token add {name}`"
            )
        if has_past_expiry(fields):
            raise ValueError("expires: that is in the past, so the new token would not work")
        self.tokens[name] = self._file.add(name, fields).token
        self.changes.append(f"Add {name}{_described(fields)}.")

    def _change(self, name: str, fields: dict[str, Any], has_relative_expiry: bool) -> None:
        entry, grant = self._entries[name], self._newest.get(name)
        present = entry if isinstance(entry, dict) else {}
        if not grant:
            is_revoked = present.get("tokens") == []
            way = (
                f"`token add {name}` gives one"
                if is_revoked
                else f"`token set {name} --expires WHEN` revives the old one"
            )
            self.notes.append(f"{name} {'is revoked' if is_revoked else 'has expired'}, and gets no token. {way}.")
        if self._registry.profiles[name].is_paused:
            self.notes.append(f"{name} is paused, and stays so. `token resume {name}` ends that.")
        if not grant or has_relative_expiry or fields.get("expires") == grant.expires:
            fields.pop("expires", None)
        elif has_past_expiry(fields):
            self.notes.append(f"The expiry of {name} is in the past, so that token ends.")
        if fields := {key: value for key, value in fields.items() if key == "expires" or present.get(key) != value}:
            self._file.set(name, fields)
            self.changed += 1
            self.changes.append(f"Change {name}{_described(fields)}.")


def _described(fields: dict[str, Any]) -> str:
    texts = {key: " ".join(value) if isinstance(value, list) else str(value) for key, value in fields.items()}
    listed = ", ".join(f"{key} {'none' if fields[key] is None else one_line(text, 200)}" for key, text in texts.items())
    return listed and f": {listed}"
