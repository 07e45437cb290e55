"""POST /search. One request is one paid call."""

from collections.abc import Mapping
from typing import Any

from ...config.settings import Settings
from ...content.clean import clean, one_line, whole_url
from ...content.question import Question
from ...core.context import RequestContext
from ...core.query import search_words
from ...core.results import Hit
from ...core.service import Service
from ...core.text_worker import TextWorker
from ...render.chunks import hit_chunks
from ...render.notes import budget_note, filter_notes
from ...render.raw import cut_visibly
from ..response import Response, to_json
from .endpoint import common_fields, usage_field
from .options import SearchOptions

_EMPTY_FIELDS: dict[str, object] = {"answer": None, "follow_up_questions": None, "images": []}


class Search:
    def __init__(self, service: Service, text_worker: TextWorker, settings: Settings) -> None:
        self._service = service
        self._text_worker = text_worker
        self._settings = settings

    async def __call__(self, body: Mapping[str, Any], context: RequestContext) -> Response:
        options = SearchOptions.from_body(body)
        request, notes = options.to_request(self._settings.today())
        async with self._service.search(request, context) as result:
            notes += filter_notes(result) + budget_note(context.stats.budgets, self._settings)
            document = {"query": options.query, **_EMPTY_FIELDS, **common_fields(context, notes)}
            document |= usage_field(options.include_usage, [context])
            max_chars = context.profile.output_limit(self._settings.tavily_max_chars)

            def render() -> bytes:
                if chunks := options.chunks_per_source:
                    question = Question(search_words(request.query))
                    contents = [hit_chunks(hit, question, chunks) for hit in result.hits]
                else:
                    contents = [clean(hit.summary) for hit in result.hits]
                pairs = zip(result.hits, contents, strict=True)
                results = [_result(hit, content, request.need_content, max_chars) for hit, content in pairs]
                return to_json(document | {"results": results})

            return Response(result.outcome, 200, await self._text_worker.run(render, result.chars, context))


def _result(hit: Hit, content: str, need_content: bool, max_chars: int) -> dict[str, object]:
    return {
        "title": one_line(hit.title, 500),
        "url": whole_url(hit.url),
        "content": cut_visibly(content, max_chars),
        "score": hit.score,
        "raw_content": cut_visibly(clean(hit.content), max_chars) if need_content and hit.content else None,
        "published_date": hit.published.isoformat() if hit.published else None,
    }
