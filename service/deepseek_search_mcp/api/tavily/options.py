"""The fields of Tavily's requests that have a meaning here. All others are accepted and ignored."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field

from ...core.batch import BatchRequest
from ...core.domains import DOMAINS_RULE, Domains
from ...core.repair import repair
from ...core.requests import FRESHNESS_DAYS, DomainList, Request, SearchRequest

MAX_URLS = 20
_DATE_RULE = "a date such as 2026-01-31"


def _wants_content(value: object) -> object:
    return True if value in ("markdown", "text") else value


class _Options(Request):
    model_config = ConfigDict(strict=False, coerce_numbers_to_str=True)

    @classmethod
    def from_body(cls, body: Mapping[str, Any]) -> Self:
        return cls.parse(
            {name: value for name, value in body.items() if value not in (None, "") and name != "max_chars"}
        )


class SearchOptions(_Options):
    example = '{"query": "redis sentinel failover", "max_results": 5}'

    query: str = Field(pattern=r"\S", description="a string of valid Unicode that is not blank")
    max_results: int = Field(5, description="an integer")
    include_domains: DomainList = Field(Domains(), description=DOMAINS_RULE)
    exclude_domains: DomainList = Field(Domains(), description=DOMAINS_RULE)
    time_range: str | None = Field(
        None, pattern="^(day|week|month|year|[dwmy])$", description="day, week, month or year"
    )
    days: int | None = Field(None, ge=0, le=100_000, description="an integer from 0")
    start_date: date | None = Field(None, description=_DATE_RULE)
    end_date: date | None = Field(None, description=_DATE_RULE)
    include_raw_content: Annotated[bool, BeforeValidator(_wants_content)] = Field(
        False, description='true, false, "markdown" or "text"'
    )

    def to_request(self, today: date) -> tuple[SearchRequest, list[str]]:
        """Also returns notes on what had to be changed."""
        arguments, notes = repair("search", {"query": self.query, "count": self.max_results}, lenient=True)
        by_initial = {period[0]: days for period, days in FRESHNESS_DAYS.items()}
        days = by_initial[self.time_range[0]] if self.time_range else self.days
        filters = {
            "include_domains": self.include_domains,
            "exclude_domains": self.exclude_domains,
            "earliest": self.start_date or (today - timedelta(days=days) if days else None),
            "latest": self.end_date,
        }
        return SearchRequest.parse({"count": 5, "need_content": self.include_raw_content} | arguments | filters), notes


class ExtractOptions(_Options):
    example = '{"urls": ["https://example.com/docs"]}'

    urls: Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)] = Field(
        min_length=1, max_length=MAX_URLS, description=f"a URL, or a list of 1 to {MAX_URLS} URLs"
    )
    query: str = Field("", max_length=10**6, description="a string of valid Unicode")

    def to_request(self, max_chars: int) -> BatchRequest:
        return BatchRequest(self.urls, self.query, max_chars, self.example)
