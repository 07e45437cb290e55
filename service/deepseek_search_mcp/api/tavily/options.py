"""The fields of Tavily's requests that have a meaning here. All others are accepted and ignored."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, PlainValidator

from ...config.sites import split_list
from ...core.requests import Request
from .filters import DOMAINS_RULE, Domain

MAX_URLS = 20
_DATE_RULE = "a date such as 2026-01-31"


def _wants_content(value: object) -> object:
    return True if value in ("markdown", "text") else value


_Domains = Annotated[
    list[Annotated[Domain, PlainValidator(Domain.parse)]],
    BeforeValidator(lambda value: split_list(value) if isinstance(value, str) else value),
]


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
    include_domains: _Domains = Field([], description=DOMAINS_RULE)
    exclude_domains: _Domains = Field([], description=DOMAINS_RULE)
    time_range: str | None = Field(
        None, pattern="^(day|week|month|year|[dwmy])$", description="day, week, month or year"
    )
    days: int | None = Field(None, ge=0, le=100_000, description="an integer from 0")
    start_date: date | None = Field(None, description=_DATE_RULE)
    end_date: date | None = Field(None, description=_DATE_RULE)
    include_raw_content: Annotated[bool, BeforeValidator(_wants_content)] = Field(
        False, description='true, false, "markdown" or "text"'
    )


class ExtractOptions(_Options):
    example = '{"urls": ["https://example.com/docs"]}'

    urls: Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)] = Field(
        min_length=1, max_length=MAX_URLS, description=f"a URL, or a list of 1 to {MAX_URLS} URLs"
    )
    query: str = Field("", max_length=10**6, description="a string of valid Unicode")
