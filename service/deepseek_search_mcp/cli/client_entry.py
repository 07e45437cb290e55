"""What every client's entry is made of."""

import json
from typing import NamedTuple

TIMEOUT_SECONDS = 90  # Longer than nginx's 60 s, so that the client gets the service's own answer.
TIMEOUT_MS = TIMEOUT_SECONDS * 1000
FOR_THE_OPERATOR = "For the operator:"  # It starts the lines of advice that a member cannot follow.
REPLACE_TOKEN = "Replace <token> with the profile's token."


class Entry(NamedTuple):
    text: str
    advice: str  # Where to put the text, and how to supply the token.


class Server(NamedTuple):
    name: str
    url: str
    profile: str

    @property
    def base(self) -> str:
        return self.url.rstrip("/")

    @property
    def variable(self) -> str:
        return f"MCP_{self.name.upper().replace('-', '_')}_TOKEN"

    @property
    def set_variable(self) -> str:
        return f"Set {self.variable} to the profile's token in the environment that starts the client."


def quote(text: str) -> str:
    """A JSON string is also a string in YAML, TOML and Python."""
    return json.dumps(text, ensure_ascii=False)


def as_json(**document: object) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False)
