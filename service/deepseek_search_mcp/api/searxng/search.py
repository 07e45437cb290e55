"""A search in SearXNG's JSON format. One request is at most one paid call."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...config.settings import Settings
from ...config.sites import host_of
from ...content.clean import one_line, whole_url
from ...content.question import Question
from ...core.addresses import address_on_any_host
from ...core.context import RequestContext
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...core.query import search_words
from ...core.repair import repair
from ...core.requests import FRESHNESS_DAYS, SearchRequest
from ...core.results import Hit, merge_hits
from ...core.service import Service
from ...core.text_worker import TextWorker
from ...render.chunks import best_sentences
from ...render.notes import budget_note, filter_notes
from ..response import Response, to_json

ENGINE, CATEGORY = "deepseek", "general"
_CONTENT_CHARS = 800
_EXAMPLE = "?q=redis+sentinel+failover&format=json"
_EMPTY_LISTS = ("answers", "corrections", "infoboxes", "suggestions", "unresponsive_engines")


@dataclass
class Search:
    service: Service
    text_worker: TextWorker
    settings: Settings

    async def __call__(self, parameters: Mapping[str, str], context: RequestContext) -> Response:
        if not (query := parameters.get("q", "")).strip():
            raise ServiceError(Outcome.BAD_ARGUMENT, rules="`q` must be given, and not be blank.", example=_EXAMPLE)
        arguments, notes = repair("search", {"query": query, "freshness": parameters.get("time_range")}, lenient=True)
        if arguments.get("freshness") not in FRESHNESS_DAYS:
            arguments.pop("freshness", None)
        request = SearchRequest.parse(arguments | {"language": parameters.get("language", "")}, _EXAMPLE)
        async with self.service.search(request, context) as result:
            notes += filter_notes(result) + budget_note(context.stats.budgets, self.settings)
            max_chars = context.profile.output_limit(_CONTENT_CHARS)

            def render() -> bytes:
                question, hits = Question(search_words(request.query)), merge_hits(result.hits, address_on_any_host)
                return document(query, [_result(hit, question, max_chars) for hit in hits], notes)

            return Response(result.outcome, 200, await self.text_worker.run(render, result.chars, context))


def document(query: str, results: list[dict[str, object]], notes: list[str]) -> bytes:
    """`notice` is not one of SearXNG's fields, so it is only there when it has something to say."""
    fields = {"query": query, "number_of_results": len(results), "results": results}
    return to_json(fields | {name: [] for name in _EMPTY_LISTS} | ({"notice": " ".join(notes)} if notes else {}))


def _result(hit: Hit, question: Question, max_chars: int) -> dict[str, object]:
    """Some apps drop a result whose title is empty."""
    return {
        "url": whole_url(hit.url),
        "title": one_line(hit.title, 200) or one_line(hit.site, 200) or host_of(hit.url) or "(no title)",
        "content": best_sentences(hit, question, max_chars),
        "score": hit.score,
        "publishedDate": f"{hit.published}T00:00:00" if hit.published else None,
        "engine": ENGINE,
        "engines": [ENGINE],
        "category": CATEGORY,
    }
