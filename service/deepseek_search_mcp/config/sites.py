"""Lists of sites. A name covers its subdomains."""

import re
from collections.abc import Iterable

from ada_url import URL

SITES_RULE = "host names such as example.com, with no path, port or wildcard"

_PLAIN_NAME = re.compile(r"(?!.*xn--)(?:[a-z0-9_-]+\.)*[a-z][a-z0-9_-]*")  # The URL parser would leave it as it is.


def split_list(text: str) -> list[str]:
    return [item for item in re.split(r"[,，、;；\s]+", text) if item]


def parse_sites(names: str | Iterable[str]) -> frozenset[str]:
    """Raises ValueError for a bad name."""
    return frozenset(map(parse_site, split_list(names) if isinstance(names, str) else names))


def parse_site(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name):
        return name
    # People also write *.example.com, .example.com and https://example.com/, and mean the same.
    bare = re.sub(r"(?i)^(?:https?://)?(?:\*?\.)?", "", name.strip())
    url = URL(f"http://{bare}")
    if url.href != f"http://{url.hostname}/" or not re.fullmatch(r"(?:[a-z0-9_-]+\.?)++|\[.*\]", url.hostname):
        raise ValueError
    return url.hostname.rstrip(".")


def host_of(url: str) -> str | None:
    """In the form that the lists use: lower case, Punycode, and no final dot."""
    try:
        return URL(url).hostname.rstrip(".") or None
    except ValueError:
        return None


def covers(sites: frozenset[str], host: str) -> bool:
    return not sites.isdisjoint(parent_names(host))


def parent_names(host: str) -> list[str]:
    """a.b.com gives a.b.com, b.com and com. A name has at most 127 labels, so no more are looked at."""
    labels = host.split(".")[-127:]
    return [".".join(labels[first:]) for first in range(len(labels))]
