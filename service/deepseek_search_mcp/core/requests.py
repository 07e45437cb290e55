"""The validated arguments of `search` and `fetch`. A refusal names the argument and its rule, never its value."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, ValidationError

from ..auth.profiles import Tool
from .domains import DOMAINS_RULE, Domains
from .errors import ServiceError
from .outcomes import Outcome
from .query import MAX_QUERY_CHARS
from .url_guard import public_url

MIN_CHARS = 500
MAX_COUNT = 50
MAX_QUESTION_CHARS = 256
FRESHNESS_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
DomainList = Annotated[Domains, PlainValidator(Domains.parse)]
IncludedDomains = Annotated[Domains, PlainValidator(Domains.parse_included)]


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError(f"1 to {MAX_QUERY_CHARS} characters, not blank")
    return text


class Request(BaseModel):
    """A field's description is the rule that a refusal states."""

    model_config = ConfigDict(strict=True, frozen=True)
    example: ClassVar[str]

    max_chars: int | None = Field(None, ge=MIN_CHARS, description=f"an integer from {MIN_CHARS}")

    @classmethod
    def parse(cls, arguments: Mapping[str, Any], example: str = "") -> Self:
        """Takes the arguments that repair.py returns."""
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            rules = {str(problem["loc"][0]): problem.get("ctx", {}).get("error") for problem in error.errors()}
        # Only a validator of ours gives a ValueError. Pydantic's own parsers give a fragment of text.
        own = {name: rule for name, rule in rules.items() if isinstance(rule, ValueError)}
        sentences = (f"`{name}` must be {own.get(name) or cls.model_fields[name].description}." for name in rules)
        raise ServiceError(Outcome.BAD_ARGUMENT, rules=" ".join(sentences), example=example or cls.example)


class SearchRequest(Request):
    example = '{"query": "redis sentinel failover", "count": 5}'
    tool: ClassVar[Tool] = "search"

    query: Annotated[str, Field(max_length=MAX_QUERY_CHARS), AfterValidator(_not_blank)] = Field(
        description=f"one string of 1 to {MAX_QUERY_CHARS} characters of valid Unicode, not blank"
    )
    count: int = Field(10, ge=1, le=MAX_COUNT, description=f"an integer from 1 to {MAX_COUNT}")
    freshness: Literal["day", "week", "month", "year"] | None = Field(None, description="day, week, month or year")
    need_content: bool = Field(False, description="true or false, without quotes")
    include_domains: IncludedDomains = Field(default_factory=Domains, description=DOMAINS_RULE)
    exclude_domains: DomainList = Field(default_factory=Domains, description=DOMAINS_RULE)
    only_prefer_domains: bool = False  # The included domains come first, and other hits stay.
    earliest: date | None = None
    latest: date | None = None
    language: str = ""
    may_shorten: bool = False  # Whether the query's last words may give way to its domains.

    @property
    def notes(self) -> list[str]:
        skipped = self.include_domains.skipped + self.exclude_domains.skipped
        entries = "entry was" if skipped == 1 else "entries were"
        return [f"{skipped} blank or invalid domain {entries} skipped."] if skipped else []

    def output_limit(self, most: int) -> int:
        return min(most, self.max_chars or (most if self.need_content else max(2000, 800 * self.count)))


class FetchRequest(Request):
    example = '{"url": "https://example.com/docs", "question": "default time-out"}'
    tool: ClassVar[Tool] = "fetch"
    need_content: ClassVar[bool] = True

    url: Annotated[str, AfterValidator(public_url)] = Field(
        description="one HTTP(S) URL, as a string. For several pages, make one call for each"
    )
    offset: int | None = Field(None, ge=0, description="an integer from 0")
    question: Annotated[str, Field(max_length=MAX_QUESTION_CHARS), AfterValidator(str.strip)] | None = Field(
        None, description=f"one string of at most {MAX_QUESTION_CHARS} characters of valid Unicode"
    )

    def output_limit(self, most: int) -> int:
        return min(most, self.max_chars or (4000 if self.question else most))
