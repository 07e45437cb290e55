"""A caller's list of domains. A domain covers its subdomains, and may have a path, as in linkedin.com/in."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from ada_url import URL

from ..config.sites import host_of, parent_names, parse_site, split_list

MAX_DOMAINS = 5000  # More than fit into a body of the default size.
DOMAINS_RULE = f"a list of at most {MAX_DOMAINS} domains such as example.com"


@dataclass
class Domains:
    paths: dict[str, list[str]] = field(default_factory=dict)  # By host. The path "" is the whole site.
    skipped: int = 0  # Entries that were blank or not a domain.
    has_bad_entry: bool = False

    @classmethod
    def parse(cls, value: object) -> Self:
        if isinstance(value, cls):
            return value
        entries, domains = list(dict.fromkeys(split_list(value))) if isinstance(value, str) else value, cls()
        if not isinstance(entries, list) or len(entries) > MAX_DOMAINS:
            raise ValueError(DOMAINS_RULE)
        for entry in entries:
            if not domains._add(entry):
                domains.skipped += 1
                domains.has_bad_entry |= entry is not None and str(entry).strip() != ""
        return domains

    @classmethod
    def parse_included(cls, value: object) -> Self:
        """A list with bad entries only is refused, because skipping them all would search the whole web."""
        if (domains := cls.parse(value)).has_bad_entry and not domains:
            raise ValueError(DOMAINS_RULE)
        return domains

    def _add(self, entry: object) -> bool:
        if not isinstance(entry, str):
            return False
        name, slash, path = entry.strip().removeprefix("site:").split("://")[-1].partition("/")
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
        return bool(paths) and f"{URL(url).pathname}/".startswith(tuple(f"{path}/" for path in paths))
