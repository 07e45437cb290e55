"""A secret that is given in `NAME` or in the file that `NAME_FILE` names."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self


class ConfigError(Exception):
    """One line for each error. A line names the setting and says how to fix it, and never contains a secret."""

    def __init__(self, *errors: str) -> None:
        super().__init__("\n".join(errors))
        self.errors = errors


@dataclass(frozen=True)
class Secret:
    setting: str  # The name of the variable that was used, for messages.
    path: Path | None = None
    literal: str = field(default="", repr=False)

    @classmethod
    def find(cls, name: str, environ: Mapping[str, str]) -> Self | None:
        if path := environ.get(f"{name}_FILE", "").strip():
            return cls(f"{name}_FILE", path=Path(os.path.expanduser(path)).absolute())
        if literal := environ.get(name, "").strip():
            return cls(name, literal=literal)
        return None

    def read(self) -> str:
        if self.path is None:
            return self.literal
        try:
            text = self.path.read_text(encoding="utf-8-sig").strip()
        except UnicodeDecodeError:
            raise self.error("the file is not UTF-8 (UTF-16 or GBK, perhaps); save it as UTF-8") from None
        except OSError as error:
            hint = f"give the path of a file that user {os.getuid()} can read"
            raise self.error(f"cannot read the file ({error.strerror}); {hint}") from None
        if not text:
            raise self.error("the file is empty; write the secret into it")
        return text

    def read_word(self) -> str:
        """A key or token: what may follow `Bearer` in a header."""
        word = self.read()
        if not is_header_safe(word) or word[0] in "\"'" or "=" in word.rstrip("="):
            raise self.error(
                "must hold the secret alone, in printable ASCII: no quotes, spaces, second line or NAME= before it"
            )
        return word

    def error(self, *problems: str) -> ConfigError:
        return ConfigError(*(f"{self.setting}: {problem}." for problem in problems))


def is_header_safe(word: str) -> bool:
    return word.isascii() and word.isprintable() and " " not in word
