"""POST /search. One request is one paid call."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from ...config.settings import Settings
from ...content.clean import clean, one_line, whole_url
from ...core.context import RequestContext
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...core.repair import repair
from ...core.requests import FRESHNESS_DAYS, MAX_COUNT, SearchRequest
from ...core.results import Hit, SearchResult
from ...core.service import Service
from ...render.notes import budget_note, dropped_hits_notes
from ...render.raw import cut_visibly
from ..response import Response
from ..text_worker import TextWorker
from .endpoint import common_fields, to_json
from .filters import Filters
from .options import SearchOptions

_BEST_RELEVANCE = 3
_MOST_EXTRA_WITH_CONTENT = 20  # Many more hits with page text could pass the cap on a reply's size.


class Search:
    def __init__(self, service: Service, text_worker: TextWorker, settings: Settings) -> None:
        self._service = service
        self._text_worker = text_worker
        self._settings = settings

    async def __call__(self, body: Mapping[str, Any], context: RequestContext) -> Response:
        options = SearchOptions.from_body(body)
        arguments, notes = repair("search", {"query": options.query, "count": options.max_results}, lenient=True)
        wanted = count = arguments.get("count", 5)
        filters = Filters(options.include_domains, options.exclude_domains, self._earliest(options), options.end_date)
        query = filters.add_to_query(arguments["query"])
        if not filters.all_are_in_query:  # More hits cost the same, and make up for those that will be dropped.
            count = max(wanted, _MOST_EXTRA_WITH_CONTENT) if options.include_raw_content else MAX_COUNT

        request = SearchRequest.parse({"query": query, "count": count, "need_content": options.include_raw_content})
        try:
            result = await self._service.search(request, context)
        except ServiceError as error:
            if error.outcome is not Outcome.NO_HITS:
                raise
            result = SearchResult(Outcome.NO_HITS, [])

        notes += dropped_hits_notes(result) + budget_note(context.stats.budgets, self._settings)
        document: dict[str, object] = {
            "query": options.query,
            "answer": None,
            "follow_up_questions": None,
            "images": [],
        }
        document |= common_fields(context, notes)
        max_chars = context.profile.output_limit(self._settings.tavily_max_chars)

        def render() -> bytes:
            hits = list(filter(filters.accept, result.hits))[:wanted]
            return to_json(document | {"results": [_result(hit, request.need_content, max_chars) for hit in hits]})

        chars = sum(len(hit.content) + 100 for hit in result.hits)
        return Response(result.outcome, 200, await self._text_worker.run(render, chars))

    def _earliest(self, options: SearchOptions) -> date | None:
        by_initial = {period[0]: days for period, days in FRESHNESS_DAYS.items()}
        days = by_initial[options.time_range[0]] if options.time_range else options.days
        return options.start_date or (self._settings.today() - timedelta(days=days) if days else None)


def _result(hit: Hit, with_content: bool, max_chars: int) -> dict[str, object]:
    return {
        "title": one_line(hit.title, 500),
        "url": whole_url(hit.url),
        "content": cut_visibly(clean(hit.summary), max_chars),
        "score": round(min((hit.relevance or 0) / _BEST_RELEVANCE, 1.0), 5),
        "raw_content": cut_visibly(clean(hit.content), max_chars) if with_content and hit.content else None,
        "published_date": hit.published.isoformat() if hit.published else None,
    }
