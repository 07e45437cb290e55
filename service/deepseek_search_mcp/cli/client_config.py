"""The `client-config` command: checks its options, and names the server. client_entries.py has the entries."""

import re

from ada_url import URL

from ..auth.profiles import digest, normal_name
from ..config.secret import ConfigError
from .client_entries import CLIENTS, Entry, Server


def check_url(text: str) -> str:
    try:
        url = URL(text)
    except ValueError:
        url = None
    if not url or url.protocol not in ("http:", "https:") or url.username or url.password or not text.isprintable():
        raise ConfigError("--url: give the whole URL, such as https://mcp.example.com/deepseek, with no password.")
    return text.strip()


def server_name(profile: str) -> str:
    """Each profile gets its own, because Hermes has shared one token between servers that have the same name."""
    try:
        profile = normal_name(profile)
    except ValueError as error:
        raise ConfigError(f"--profile: {error}.") from None
    slug = re.sub("[^a-z0-9]+", "_", profile.lower())[:24].strip("_")
    return "_".join(filter(None, ("deepseek", slug, "" if slug == profile else digest(profile)[:4])))


def entry(client: str, url: str, profile: str, name: str | None = None) -> Entry:
    default_name = server_name(profile)
    if name is not None and not re.fullmatch("[A-Za-z][A-Za-z0-9_-]{0,39}", name):
        raise ConfigError("--name: use up to 40 ASCII letters, digits, '_' or '-', and start with a letter.")
    text, advice = CLIENTS[client](Server(name or default_name, check_url(url), profile))
    if name is None and not profile.isascii():
        advice += "\nA server's name must be ASCII. To choose a readable one, add --name."
    return Entry(text, advice)
