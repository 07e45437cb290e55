"""Edits the tokens file. Edits are atomic, run one at a time, and change only the profiles that are named."""

import fcntl
import json
import os
import secrets
import stat
import tempfile
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any, NamedTuple

from ..config.secret import ConfigError, Secret
from .profiles import ProfileRegistry, digest, normal_name
from .tokens_format import GROUPS_KEY, parse_registry, parse_token, read_document


class NewToken(NamedTuple):
    token: str
    expires: datetime | None
    replaces_expired: bool = False


class TokensFile:
    """`fields` are a profile's keys, and "expires" for its token. The value None removes one."""

    def __init__(self, source: Secret | None, zone: tzinfo = UTC) -> None:
        if source is None or source.path is None:
            raise ConfigError("MCP_TOKENS_FILE: not set; set it to the path of the tokens file.")
        self._source = source
        self._zone = zone
        self._path = source.path.resolve()
        self._document: dict[str, Any] | None = None  # While a transaction is open.

    def add(self, name: str, fields: Mapping[str, Any] | None = None) -> NewToken:
        """A token for a new profile, or for one that has no valid token left."""
        fields = fields or {}
        with self._editing(name, create=True) as profile:
            if self._unexpired(profile):
                raise ConfigError(
                    "That profile already has a token. `token rotate NAME` replaces the token, and `token set NAME` "
                    "changes the profile."
                )
            profile["tokens"] = []
            _update(profile, fields)
            return _issue(profile, fields.get("expires"))

    def set(self, name: str, fields: Mapping[str, Any]) -> None:
        with self._editing(name) as profile:
            _update(profile, fields)
            if "expires" not in fields:
                return
            if not profile["tokens"]:
                raise ConfigError("That profile has no token that could expire. `token add NAME` gives it one.")
            # An older token, such as one in its grace period, can end sooner but never later.
            tokens = self._unexpired(profile) or [parse_token(profile["tokens"][-1], self._zone)]
            *older, (newest, _) = tokens
            end = fields["expires"]
            profile["tokens"] = [*(_entry(old, _earlier(expires, end)) for old, expires in older), _entry(newest, end)]

    def rotate(self, name: str, grace_seconds: float = 0, fields: Mapping[str, Any] | None = None) -> NewToken:
        """The new token expires when the newest valid one would have, unless `fields` says otherwise."""
        with self._editing(name) as profile:
            valid, had_tokens = self._unexpired(profile), bool(profile["tokens"])
            new_expires = (fields or {}).get("expires", valid[-1][1] if valid else None)
            # An old token must not outlive the new one, or it would later be taken for the newest.
            end = _earlier(datetime.now(UTC) + timedelta(seconds=grace_seconds), new_expires)
            profile["tokens"] = [_entry(old, _earlier(expires, end)) for old, expires in valid if grace_seconds]
            new = _issue(profile, new_expires)
            return new._replace(replaces_expired=had_tokens and not valid)

    def revoke(self, name: str) -> None:
        with self._editing(name) as profile:
            profile["tokens"] = []

    def remove(self, name: str) -> None:
        with self.transaction() as document:
            del document[self._key(document, name)]
            if document.keys() <= {GROUPS_KEY}:
                raise ConfigError(
                    "That is the last profile, and the file must have one. `token revoke` ends its token."
                )

    def set_group(self, name: str, fields: Mapping[str, Any]) -> None:
        """A group without a budget needs no entry, and earlier releases cannot read one."""
        with self.transaction() as document:
            groups = document.pop(GROUPS_KEY, {})
            key = self._key(groups, name, create=True)
            _update(groups.setdefault(key, {}), fields)
            if groups := {key: budgets for key, budgets in groups.items() if budgets}:
                document[GROUPS_KEY] = groups

    def registry(self) -> ProfileRegistry:
        """It is empty if there is no file yet."""
        document = self._read(may_be_blank=True) if self._document is None else self._document
        return parse_registry(document, self._source, self._zone) if document else ProfileRegistry({}, {}, {})

    @contextmanager
    def transaction(self, *, create: bool = False, dry_run: bool = False) -> Iterator[dict[str, Any]]:
        """The edits inside it are written together, or not at all."""
        if self._document is not None:
            yield self._document
            return
        try:
            with _locked(self._path.parent) as folder:
                document = self._document = self._read(may_be_blank=create)
                before = json.dumps(document)
                yield document
                if json.dumps(document) != before:
                    parse_registry(document, self._source, self._zone)
                    if not dry_run:
                        self._replace(json.dumps(document, indent=2, ensure_ascii=False) + "\n")
                        os.fsync(folder)
        except OSError as error:
            raise self._source.error(
                f"cannot replace the file and keep its owner ({error.strerror}); its folder must exist, and you "
                "must be its owner or root"
            ) from None
        finally:
            self._document = None

    @contextmanager
    def _editing(self, name: str, *, create: bool = False) -> Iterator[dict[str, Any]]:
        with self.transaction(create=create) as document:
            key = self._key(document, name, create)
            value = document.get(key, {"tokens": []})
            document[key] = {"tokens": [value]} if isinstance(value, str) else value
            yield document[key]

    def _key(self, entries: dict[str, Any], name: str, create: bool = False) -> str:
        try:
            name = normal_name(name)
        except ValueError as error:
            raise ConfigError(f"Bad name: {error}.") from None
        key = next((key for key in entries if unicodedata.normalize("NFC", key) == name), name)
        if key not in entries and not create:
            raise ConfigError("There is no such profile; `token list` shows them.")
        return key

    def _unexpired(self, profile: dict[str, Any]) -> list[tuple[str, datetime | None]]:
        tokens = (parse_token(entry, self._zone) for entry in profile["tokens"])
        return [(token, expires) for token, expires in tokens if not expires or expires > datetime.now(UTC)]

    def _read(self, may_be_blank: bool) -> dict[str, Any]:
        if may_be_blank and not (self._path.exists() and self._path.read_bytes().strip()):
            return {}
        document = read_document(self._source)
        if document:
            parse_registry(document, self._source, self._zone)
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


def _update(profile: dict[str, Any], fields: Mapping[str, Any]) -> None:
    for key in fields.keys() - {"expires"}:
        profile.pop(key, None)
    profile |= {key: value for key, value in fields.items() if key != "expires" and value is not None}


def _earlier(first: datetime | None, second: datetime | None) -> datetime | None:
    return min(first, second) if first and second else first or second


def _entry(token_digest: str, expires: datetime | None) -> dict[str, str]:
    return {"sha256": token_digest} | ({"expires": expires.isoformat()} if expires else {})


def _issue(profile: dict[str, Any], expires: datetime | None) -> NewToken:
    token = "dsm_" + secrets.token_urlsafe(32)  # With the prefix, a token never starts with a dash.
    profile["tokens"].append(_entry(digest(token), expires))
    return NewToken(token, expires)
