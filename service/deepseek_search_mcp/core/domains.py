"""A caller's list of domains. A domain covers its subdomains, and may have a path, as in linkedin.com/in."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from ada_url import URL

from ..config.sites import host_of, parent_names, parse_site, split_list

DOMAINS_RULE = "a list of domains such as example.com"


@dataclass(frozen=True)
class Domains:
    paths: dict[str, list[str]] = field(default_factory=dict)  # By host. The path "" is the whole site.

    @classmethod
    def parse(cls, value: object) -> Self:
        if isinstance(value, cls):
            return value
        entries, domains = split_list(value) if isinstance(value, str) else value, cls()
        if not isinstance(entries, list) or not all(map(domains._add, entries)):
            raise ValueError(DOMAINS_RULE)
        return domains

    def _add(self, entry: object) -> bool:
        if not isinstance(entry, str):
            return False
        name, slash, path = entry.strip().split("://")[-1].partition("/")
        try:
            host = parse_site(name)
            path = path and URL(f"http://{host}{slash}{path}").pathname.rstrip("/*")
        except ValueError:
            return False
        self.paths.setdefault(host, []).append(path)
        return True

    def __bool__(self) -> bool:
        return bool(self.paths)

    def __iter__(self) -> Iterator[str]:
        return (host + path for host, paths in self.paths.items() for path in paths)

    def cover(self, url: str) -> bool:
        paths = [path for name in parent_names(host_of(url) or "") for path in self.paths.get(name, ())]
        return bool(paths) and URL(url).pathname.startswith(tuple(paths))
