"""The one error that the core raises."""

from collections.abc import Iterator

from .outcomes import Health, Outcome


class ServiceError(Exception):
    """Ends a request with an outcome.

    `details` fill the placeholders in the outcome's text, and must never come from the request. `retry_after` is the
    number of seconds after which the same request can succeed, if that is known. `health` replaces the outcome's.
    """

    def __init__(
        self, outcome: Outcome, *, retry_after: int | None = None, health: Health | None = None, **details: object
    ) -> None:
        super().__init__(outcome.word)
        self.outcome = outcome
        self.retry_after = retry_after
        self.health = health or outcome.health
        self.text = outcome.text.format(retry_after=retry_after, **details)


def chain_of(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and each one that led to it."""
    while error:
        yield error
        error = error.__cause__ or error.__context__
