"""Turns a search's `freshness` into a date, because models do not know today's."""

from datetime import date, timedelta

from .query import has_operator, with_operator
from .requests import FRESHNESS_DAYS, SearchRequest


def apply_freshness(request: SearchRequest, today: date) -> tuple[SearchRequest, date | None]:
    """Returns the request to send. If the operator did not fit into it, also returns the date to filter the hits by."""
    if not request.freshness or has_operator(request.query, "after"):
        return request, None
    earliest = today - timedelta(days=FRESHNESS_DAYS[request.freshness])
    if query := with_operator(request.query, f"after:{earliest}"):
        return request.model_copy(update={"query": query}), None
    return request, earliest
