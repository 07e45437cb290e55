"""The current API key and profiles. They are reloaded when their files change."""

import asyncio
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from ..config.notify_urls import load_receivers
from ..config.secret import ConfigError, Secret
from ..config.settings import Settings
from .profiles import Group, Profile, ProfileRegistry, digest
from .tokens_format import parse_registry, read_document

T = TypeVar("T")

_NO_KEY = "DEEPSEEK_API_KEY: not set; set it or DEEPSEEK_API_KEY_FILE to your key, or try `serve --demo`."
_NO_TOKENS = "MCP_TOKENS: not set; set MCP_TOKENS_FILE to a path and run `deepseek-search-mcp token add NAME`."


class _WatchedSecret(Generic[T]):
    """One secret: what it holds now, parsed, and the last value that was accepted."""

    def __init__(self, source: Secret | None, parse: Callable[[Secret], T], missing: str) -> None:
        self.source = source
        self.accepted: T | None = None
        self.latest: T | ConfigError = ConfigError(missing)
        self.errors: tuple[str, ...] = ()
        self._parse = parse
        self._stamp: object = None
        self._text_digest = ""

    def reread(self, even_if_untouched: bool) -> bool:
        """Whether the content has changed."""
        if self.source is None:
            return False
        stamp = _stamp(self.source)
        if stamp == self._stamp and not even_if_untouched:
            return False
        has_changed = self._read(self.source)
        self._stamp = stamp  # Only now, so that after an unexpected error the file is not taken for read.
        return has_changed

    def _read(self, source: Secret) -> bool:
        text_digest = ""
        try:
            if (text_digest := digest(ascii(text := source.read()))) == self._text_digest:
                return False
            self.latest = self._parse(Secret(source.setting, literal=text))
        except ConfigError as error:
            self.latest = error
        self._text_digest = text_digest
        return True

    @property
    def candidate(self) -> T | None:
        return self.accepted if isinstance(self.latest, ConfigError) else self.latest


def _stamp(source: Secret) -> tuple[int, ...]:
    try:
        status = os.stat(source.path) if source.path else None
    except OSError:
        status = None
    return (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns) if status else ()


class Credentials:
    """Each worker builds its own from the files, so it can never inherit tokens that were since revoked."""

    def __init__(
        self, settings: Settings, report: Callable[[str, tuple[str, ...]], None] = lambda file, errors: None
    ) -> None:
        """`report` is called when a file becomes invalid, and again, with no errors, when it has been fixed."""
        self._key = _WatchedSecret(settings.api_key, Secret.read_word, _NO_KEY)
        self._tokens = _WatchedSecret(
            settings.tokens, lambda text: parse_registry(read_document(text), text, settings.timezone), _NO_TOKENS
        )
        self._report = report
        self._key.reread(True)
        self._tokens.reread(True)
        self._adopt()

    @property
    def api_key(self) -> str | None:
        return self._key.accepted

    @property
    def registry(self) -> ProfileRegistry | None:
        return self._tokens.accepted

    @property
    def profiles(self) -> Iterable[Profile]:
        return self.registry.profiles.values() if self.registry else ()

    @property
    def groups(self) -> Iterable[Group]:
        return self.registry.groups.values() if self.registry else ()

    @property
    def ready(self) -> bool:
        return self.api_key is not None and self.registry is not None

    @property
    def errors(self) -> dict[str, tuple[str, ...]]:
        return {"key": self._key.errors, "tokens": self._tokens.errors}

    def refresh(self, *, thorough: bool = False) -> None:
        """This costs two `stat` calls if nothing has changed. `thorough` also finds an edit that kept the times."""
        if self._key.reread(thorough) | self._tokens.reread(thorough):
            self._adopt()

    async def watch_files(self) -> None:
        """Each request also calls `refresh`. This loop is for waiting calls, the log and the metrics."""
        while True:
            await asyncio.sleep(1)
            self.refresh(thorough=True)

    def _adopt(self) -> None:
        key, registry = self._key.candidate, self._tokens.candidate
        key_errors, token_errors = (
            watched.latest.errors if isinstance(watched.latest, ConfigError) else ()
            for watched in (self._key, self._tokens)
        )
        if key and registry and digest(key) in registry.grants:
            assert self._tokens.source
            token_errors += self._tokens.source.error("a token equals the API key; agents must never hold it").errors
        else:
            self._key.accepted, self._tokens.accepted = key, registry
        for file, before, now in (("key", self._key.errors, key_errors), ("tokens", self._tokens.errors, token_errors)):
            if now != before:
                self._report(file, now)
        self._key.errors, self._tokens.errors = key_errors, token_errors


class AcceptedToken(NamedTuple):
    """A request's token, kept so that it can be checked again while the request waits."""

    credentials: Credentials
    digest: str

    def current_profile(self) -> Profile | None:
        registry = self.credentials.registry
        return registry.identify(self.digest) if registry else None


def check_all(environ: Mapping[str, str]) -> tuple[Settings, Credentials, list[str]]:
    """The settings, the secrets that they name, and every error in either."""
    settings, errors = Settings.check(environ)
    credentials = Credentials(settings)
    try:
        load_receivers(settings.notify_urls)
    except ConfigError as bad_url:
        errors += bad_url.errors
    return settings, credentials, errors + [error for found in credentials.errors.values() for error in found]
