"""Tavily's domain and date filters. They become DeepSeek's operators where those fit into the query."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Self

from ada_url import URL

from ...config.sites import covers, host_of, parse_sites
from ...core.query import has_operator, with_operator
from ...core.results import Hit

DOMAINS_RULE = "a list of domains such as example.com"


class Domain(NamedTuple):
    host: str
    path: str  # Tavily also takes entries such as linkedin.com/in.

    @classmethod
    def parse(cls, text: object) -> Self:
        try:
            if not isinstance(text, str):
                raise ValueError
            host, slash, path = text.strip().split("://")[-1].partition("/")
            (host,) = parse_sites([host])
            return cls(host, URL(f"http://{host}{slash}{path}").pathname.rstrip("/*"))
        except ValueError:  # Its own message could quote the input.
            raise ValueError(DOMAINS_RULE) from None

    def __str__(self) -> str:
        return self.host + self.path

    def contains(self, url: str) -> bool:
        host = host_of(url)
        return host is not None and covers(frozenset([self.host]), host) and URL(url).pathname.startswith(self.path)


@dataclass
class Filters:
    included: list[Domain]
    excluded: list[Domain]
    earliest: date | None
    latest: date | None
    all_are_in_query: bool = True

    def add_to_query(self, query: str) -> str:
        """A date that goes into the query is no longer checked here. Domains always are, because `site:` can leak."""
        if self.included:
            query = self._add(query, " OR ".join(f"site:{domain}" for domain in self.included)) or query
        if self.earliest and (longer := self._add(query, f"after:{self.earliest}", unless="after")):
            query, self.earliest = longer, None
        if self.latest and (longer := self._add(query, f"before:{self.latest}", unless="before")):
            query, self.latest = longer, None
        for domain in self.excluded:
            query = self._add(query, f"-site:{domain}") or query
        return query

    def accept(self, hit: Hit) -> bool:
        if self.included and not any(domain.contains(hit.url) for domain in self.included):
            return False
        if any(domain.contains(hit.url) for domain in self.excluded):
            return False
        if not (self.earliest or self.latest):
            return True
        return hit.published is not None and (self.earliest or date.min) <= hit.published <= (self.latest or date.max)

    def _add(self, query: str, operator: str, unless: str = "") -> str | None:
        longer = None if unless and has_operator(query, unless) else with_operator(query, operator)
        self.all_are_in_query &= longer is not None
        return longer
