"""Edits the tokens file. Edits are atomic, run one at a time, and change only the profile that is named."""

import fcntl
import json
import os
import secrets
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ..config.secret import ConfigError, Secret
from .profiles import digest, normal_name, parse_registry, parse_token, read_document


class TokensFile:
    def __init__(self, source: Secret | None) -> None:
        if source is None or source.path is None:
            raise ConfigError("MCP_TOKENS_FILE: not set; set it to the path of the tokens file.")
        self._source = source
        self._path = source.path.resolve()

    def add(self, name: str, **limits: object) -> str:
        """A token for a new profile, or for one that has no valid token left."""
        with self._editing(name, create=True) as profile:
            if _unexpired(profile["tokens"]):
                raise ConfigError("That profile already has a token; `token rotate NAME` replaces it.")
            profile.update(limits, tokens=[])
            return _issue(profile)

    def rotate(self, name: str, grace_seconds: float = 0) -> str:
        with self._editing(name) as profile:
            end = datetime.now(UTC) + timedelta(seconds=grace_seconds)
            profile["tokens"] = [
                {"sha256": old, "expires": min(expires or end, end).isoformat(timespec="milliseconds")}
                for old, expires in (_unexpired(profile["tokens"]) if grace_seconds else [])
            ]
            return _issue(profile)

    def revoke(self, name: str) -> None:
        with self._editing(name) as profile:
            profile["tokens"] = []

    @contextmanager
    def _editing(self, name: str, *, create: bool = False) -> Iterator[dict[str, Any]]:
        try:
            name = normal_name(name)
        except ValueError as error:
            raise ConfigError(f"Bad profile name: {error}.") from None
        try:
            with _locked(self._path.parent) as folder:
                document = self._read(may_be_blank=create)
                key = next((key for key in document if normal_name(key) == name), name)
                if key not in document and not create:
                    raise ConfigError("There is no such profile; `token list` shows them.")
                value = document.get(key, {"tokens": []})
                document[key] = {"tokens": [value]} if isinstance(value, str) else value
                yield document[key]
                parse_registry(document, self._source)
                self._replace(json.dumps(document, indent=2, ensure_ascii=False) + "\n")
                os.fsync(folder)
        except OSError as error:
            raise self._source.error(
                f"cannot replace the file and keep its owner ({error.strerror}); its folder must exist, and you "
                "must be its owner or root"
            ) from None

    def _read(self, may_be_blank: bool) -> dict[str, Any]:
        if may_be_blank and not (self._path.exists() and self._path.read_bytes().strip()):
            return {}
        document = read_document(self._source)
        if document:
            parse_registry(document, self._source)
        return document

    def _replace(self, text: str) -> None:
        descriptor, temporary = tempfile.mkstemp(dir=self._path.parent, prefix=f".{self._path.name}.")
        try:
            with open(descriptor, "w", encoding="utf-8") as file:
                if self._path.exists():
                    old = self._path.stat()
                    os.fchown(descriptor, old.st_uid, old.st_gid)
                    os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
                file.write(text)
                file.flush()
                os.fsync(descriptor)
            os.replace(temporary, self._path)
        finally:
            Path(temporary).unlink(missing_ok=True)


@contextmanager
def _locked(folder: Path) -> Iterator[int]:
    """The folder is locked, because the file itself is replaced."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)


def _unexpired(entries: list[object]) -> list[tuple[str, datetime | None]]:
    now = datetime.now(UTC)
    return [(token, expires) for token, expires in map(parse_token, entries) if not expires or expires > now]


def _issue(profile: dict[str, Any]) -> str:
    token = "dsm_" + secrets.token_urlsafe(32)  # the prefix keeps a leading dash off command lines
    profile["tokens"].append({"sha256": digest(token)})
    return token
