"""Each tool's arguments. A refusal names the argument and its rule, never its value."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from .errors import ServiceError
from .outcomes import Outcome
from .url_guard import public_url

MIN_CHARS = 500


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("1 to 128 characters, not blank")
    return text


def _whole(value: object) -> object:
    """5.0 is an integer to JSON Schema, and some models write their numbers so."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


class Request(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    max_chars: int | None = Field(None, ge=MIN_CHARS, description=f"an integer from {MIN_CHARS}")

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        known = cls.model_fields
        try:
            return cls.model_validate({k: _whole(v) for k, v in given.items() if v is not None or k not in known})
        except ValidationError as error:
            rules = {cls._rule(problem["loc"], problem.get("ctx", {}).get("error")): None for problem in error.errors()}
        raise ServiceError(Outcome.BAD_ARGUMENT, rules=" ".join(rules))

    @classmethod
    def _rule(cls, place: tuple[int | str, ...], cause: object) -> str:
        if place and (field := cls.model_fields.get(name := str(place[0]))):
            return f"`{name}` must be {cause or field.description}."
        return f"There is an unknown argument; this tool takes {', '.join(sorted(cls.model_fields))}."


class SearchRequest(Request):
    query: Annotated[str, Field(max_length=128), AfterValidator(_not_blank)] = Field(
        description="a string of 1 to 128 characters of valid Unicode, not blank"
    )
    count: int = Field(10, ge=1, le=50, description="an integer from 1 to 50")
    need_content: bool = Field(False, description="true or false")

    def output_limit(self, limit: int) -> int:
        return min(limit, self.max_chars or (limit if self.need_content else max(2000, 800 * self.count)))


class FetchRequest(Request):
    url: Annotated[str, AfterValidator(public_url)] = Field(description="a string that holds an HTTP(S) URL")
    offset: int = Field(0, ge=0, description="an integer from 0")
    question: Annotated[str, Field(max_length=256), AfterValidator(lambda text: text.strip() or None)] | None = Field(
        None, description="a string of at most 256 characters of valid Unicode"
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        arguments = super().parse(given)
        if arguments.question and arguments.offset:
            raise ServiceError(Outcome.BAD_ARGUMENT, rules="`offset` must be 0 with `question`: give one or the other.")
        return arguments

    def output_limit(self, limit: int) -> int:
        return min(limit, self.max_chars or (4000 if self.question else limit))
