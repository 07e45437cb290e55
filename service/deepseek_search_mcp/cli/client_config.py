"""The `client-config` command: checks its options, and names the server. client_entries.py has the entries."""

import os
import re
import sys

from ..auth.profiles import digest, normal_name
from ..auth.tokens_file import NewToken
from ..config.addresses import PUBLIC_URL_HINT, parse_public_url
from ..config.secret import ConfigError
from .client_entries import CLIENTS
from .client_entry import FOR_THE_OPERATOR, REPLACE_TOKEN, Entry, Server


def check_url(text: str | None) -> str:
    """Without a text, it is MCP_PUBLIC_URL."""
    source = "--url" if text else "MCP_PUBLIC_URL"
    if not (text := text or os.environ.get(source, "").strip()):
        raise ConfigError("Give --url, or set MCP_PUBLIC_URL, to the URL at which clients reach the service.")
    try:
        return parse_public_url(text)
    except ValueError:
        raise ConfigError(f"{source}: {PUBLIC_URL_HINT}.") from None


def server_name(profile: str) -> str:
    """Each profile gets its own, because Hermes has shared one token between servers that have the same name."""
    try:
        profile = normal_name(profile)
    except ValueError as error:
        raise ConfigError(f"--profile: {error}.") from None
    slug = re.sub("[^a-z0-9]+", "_", profile.lower())[:24].strip("_")
    return "_".join(filter(None, ("deepseek", slug, "" if slug == profile else digest(profile)[:4])))


def handover_message(profile: str, new: NewToken, setup: Entry) -> str:
    """All that a person needs, in one text. Advice for the operator goes to stderr instead."""
    expiry = f" It expires at {new.expires.isoformat(' ', 'minutes')}." if new.expires else ""
    lines = setup.advice.split("\n")
    sys.stderr.writelines(f"{line}\n" for line in lines if line.startswith(FOR_THE_OPERATOR))
    advice = "\n".join(line for line in lines if not line.startswith((FOR_THE_OPERATOR, REPLACE_TOKEN)))
    return (
        f"This is the web search token for {profile}. Keep it private.{expiry}\n\n{new.token}\n\n"
        + f"{advice}\n\n{setup.text}".replace("<token>", new.token).replace("the profile's token", "your token")
    )


def entry(client: str, url: str | None, profile: str, name: str | None = None) -> Entry:
    if (client := client.lower()) not in CLIENTS:
        raise ConfigError(f"CLIENT: use one of {', '.join(CLIENTS)}.")
    default_name = server_name(profile)
    if name is not None and not re.fullmatch("[A-Za-z][A-Za-z0-9_-]{0,39}", name):
        raise ConfigError("--name: use up to 40 ASCII letters, digits, '_' or '-', and start with a letter.")
    text, advice = CLIENTS[client](Server(name or default_name, check_url(url), profile))
    if name is None and not profile.isascii():
        advice += f"\n{FOR_THE_OPERATOR} a server's name must be ASCII. `client-config --name` chooses a readable one."
    return Entry(text, advice)
