"""Checks and parses Redis URLs. Each function raises ValueError for a bad one."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

SENTINEL_SCHEMES = ("redis+sentinel", "rediss+sentinel")
_SENTINEL_PORT = 26379

# redis-py lets a URL override any of its options, including those that keep it from retrying. Only these are allowed.
_OPTION = re.compile(r"db=[0-9]+|(?:username|password)=.+")
_TLS_OPTION = re.compile(r"ssl_(?:(?:ca_certs|certfile|keyfile|check_hostname)=.+|cert_reqs=(?:none|required))")
_SENTINEL_OPTION = re.compile(r"sentinel_(?:username|password)=.+|ssl=(?:true|false)")


@dataclass(frozen=True)
class SentinelUrl:
    sentinels: list[tuple[str, int]]
    name: str
    # Keyword arguments for redis-py's connections.
    primary_options: dict[str, Any] = field(repr=False)
    sentinel_options: dict[str, Any] = field(repr=False)


def check_redis_url(text: str) -> str:
    scheme = text.partition("://")[0].lower()
    if "#" in text or not text.isprintable():
        raise ValueError
    if scheme in SENTINEL_SCHEMES:
        parse_sentinel_url(text)
        return text
    url = urlsplit(text)
    if scheme == "unix":
        is_valid = bool(url.path)
    else:
        has_address = scheme in ("redis", "rediss") and bool(url.hostname) and url.port != 0
        is_valid = has_address and bool(re.fullmatch(r"/?[0-9]*", url.path))
    if not is_valid:
        raise ValueError
    _check_options(url.query, [_OPTION, _TLS_OPTION] if scheme == "rediss" else [_OPTION])
    return text


def parse_sentinel_url(text: str) -> SentinelUrl:
    """redis+sentinel://[[user]:password@]host:port[,host:port]/name[/db][?options]"""
    parts = re.fullmatch(r"([^:]+)://(?:([^/?:]*):([^/?]*)@)?([^/?@]+)/([^/?]+)(?:/([0-9]*))?(?:\?(.*))?", text)
    if not parts:
        raise ValueError
    scheme, username, password, hosts, name, db, query = parts.groups(default="")
    options = dict(parse_qsl(query))
    uses_tls = scheme.lower().startswith("rediss") or options.get("ssl") == "true"
    _check_options(query, [_OPTION, _SENTINEL_OPTION, _TLS_OPTION] if uses_tls else [_OPTION, _SENTINEL_OPTION])

    tls: dict[str, Any] = {key: value for key, value in options.items() if key.startswith("ssl_")}
    if uses_tls:
        tls["ssl"] = True
        tls["ssl_check_hostname"] = options.get("ssl_check_hostname", "").lower() not in ("false", "no", "0")
    primary = {
        "username": options.get("username") or unquote(username) or None,
        "password": options.get("password") or unquote(password) or None,
        "db": int(db or options.get("db") or 0),
    }
    sentinel = {"username": options.get("sentinel_username"), "password": options.get("sentinel_password")}
    return SentinelUrl(list(map(_host_and_port, hosts.split(","))), unquote(name), tls | primary, tls | sentinel)


def _host_and_port(text: str) -> tuple[str, int]:
    address = urlsplit(f"//{text.strip()}")
    if not address.hostname or address.port == 0:
        raise ValueError
    return address.hostname, address.port or _SENTINEL_PORT


def _check_options(query: str, allowed: list[re.Pattern[str]]) -> None:
    for option in map("=".join, parse_qsl(query)):
        if not any(pattern.fullmatch(option) for pattern in allowed):
            raise ValueError
