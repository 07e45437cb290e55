"""The settings that hold addresses. Each parser raises ValueError for a bad value."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Self

from ada_url import URL

DEEPSEEK_URL = "https://api.deepseek.com"
PUBLIC_URL_HINT = "give the whole URL, such as https://mcp.example.com/deepseek, with no password"
_EXTENSION_ORIGIN = re.compile(r"((?:chrome|moz|safari-web|ms-browser)-extension://[a-z0-9-]+)/?")
_AUTHORITY = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9_.-]+)(?::([0-9]{1,5}|\*))?")


def _split(authority: str) -> tuple[str, str]:
    match = _AUTHORITY.fullmatch(authority.lower())
    if not match or (match[2] not in (None, "*") and int(match[2]) > 65535):
        raise ValueError
    return match[1], match[2] or ""


def _items(text: str) -> list[str]:
    items = [item.strip() for item in text.split(",") if item.strip()]
    if not items:
        raise ValueError
    return items


@dataclass(frozen=True)
class AllowedHosts:
    entries: frozenset[tuple[str, str]]

    @classmethod
    def parse(cls, text: str) -> Self:
        entries = {_split(item) for item in _items(text)}
        entries |= {(name, usual) for name, port in entries if not port for usual in ("80", "443")}
        return cls(frozenset(entries))

    def admit(self, header: str) -> bool:
        try:
            name, port = _split(header)
        except ValueError:
            return False
        return port != "*" and ((name, port) in self.entries or (name, "*") in self.entries)


def parse_origins(text: str) -> frozenset[str]:
    return frozenset(map(_origin, _items(text)))


def _origin(text: str) -> str:
    if extension := _EXTENSION_ORIGIN.fullmatch(text.lower()):
        return extension[1]
    url = URL(text)
    is_secure = url.protocol == "https:" or (url.protocol == "http:" and is_loopback(url.hostname))
    if not is_secure or "*" in url.host or url.href != f"{url.origin}/":
        raise ValueError
    return url.origin


def parse_bind(text: str) -> tuple[str, int]:
    host, port = _split(text)
    return host.strip("[]"), int(port)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def parse_public_url(text: str) -> str:
    url = URL(text)
    if url.protocol not in ("http:", "https:") or url.username or url.password or not text.isprintable():
        raise ValueError
    return text.strip()


def parse_base_url(text: str) -> str:
    url = URL(text)
    local = url.protocol in ("http:", "https:") and is_loopback(url.hostname)
    if url.href != f"{url.origin}/" or not (local or url.origin == DEEPSEEK_URL):
        raise ValueError
    return url.origin
