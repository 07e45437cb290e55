"""The fields of Tavily's requests that have a meaning here. All others are accepted and ignored."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, WrapValidator

from ...core.batch import BatchRequest
from ...core.domains import DOMAINS_RULE, Domains
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...core.repair import repair
from ...core.requests import FRESHNESS_DAYS, DomainList, IncludedDomains, Request, SearchRequest
from ...core.url_repair import repair_url

MAX_URLS = 20
_DATE_RULE = "a date such as 2026-01-31"


def _wants_content(value: object) -> object:
    return True if value in ("markdown", "text") else value


def _or_unset(value: object, validate: Callable[[object], object]) -> object:
    """For a field that only refines a reply. A value that makes no sense is ignored, like an unknown field."""
    try:
        return validate(value)
    except ValueError:
        return None


def _url_list(value: object) -> object:
    """One string may hold several URLs."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or len(items) > MAX_URLS:
        return items
    found = (repair_url(item) if isinstance(item, str) else None for item in items)
    return [
        url for item, urls in zip(items, found, strict=True) for url in (urls if isinstance(urls, list) else [item])
    ]


_OptionalWord = Annotated[str | None, Field(max_length=100), WrapValidator(_or_unset)]


class _Options(Request):
    model_config = ConfigDict(strict=False, coerce_numbers_to_str=True)

    chunks_per_source: Annotated[int | None, Field(ge=1), WrapValidator(_or_unset)] = None
    include_usage: Annotated[bool | None, WrapValidator(_or_unset)] = None

    @classmethod
    def from_body(cls, body: Mapping[str, Any]) -> Self:
        return cls.parse(
            {name: value for name, value in body.items() if value not in (None, "") and name != "max_chars"}
        )


class SearchOptions(_Options):
    example = '{"query": "redis sentinel failover", "max_results": 5}'

    query: str = Field(pattern=r"\S", description="a string of valid Unicode that is not blank")
    max_results: int = Field(5, description="an integer")
    topic: _OptionalWord = None
    language: _OptionalWord = None
    include_domains_mode: _OptionalWord = None
    include_domains: IncludedDomains = Field(Domains(), description=DOMAINS_RULE)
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
        # Tavily ignores `days` in a general search, and some clients always send both.
        is_general = (self.topic or "").strip().lower() == "general"
        days = by_initial[self.time_range[0]] if self.time_range else None if is_general else self.days
        earliest = self.start_date or (today - timedelta(days=days) if days else None)
        if earliest and self.end_date and self.end_date < earliest:
            rule = "`end_date` must not be before the first day that `start_date`, `time_range` or `days` allows."
            raise ServiceError(Outcome.BAD_ARGUMENT, rules=rule, example=self.example)
        fields = {
            "need_content": self.include_raw_content,
            "include_domains": self.include_domains,
            "exclude_domains": self.exclude_domains,
            "only_prefer_domains": (self.include_domains_mode or "").lower() in ("prefer", "boost"),
            "earliest": earliest,
            "latest": self.end_date,
            "language": self.language or "",
            "may_shorten": True,
        }
        request = SearchRequest.parse({"count": 5} | arguments | fields)
        return request, notes + request.notes


class ExtractOptions(_Options):
    example = '{"urls": ["https://example.com/docs"]}'

    urls: Annotated[list[str], BeforeValidator(_url_list)] = Field(
        min_length=1, max_length=MAX_URLS, description=f"a URL, or a list of 1 to {MAX_URLS} URLs"
    )
    query: str = Field("", max_length=10**6, description="a string of valid Unicode")
    timeout: Annotated[float | None, Field(gt=0, le=10**6), WrapValidator(_or_unset)] = None

    def to_request(self, max_chars: int) -> BatchRequest:
        return BatchRequest(self.urls, self.query, max_chars, self.example, self.timeout)
