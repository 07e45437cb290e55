"""The two MCP tools. Each builds a request from its arguments, calls the core, and renders the result as text."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ...auth.profiles import TOOLS
from ...config.settings import Settings
from ...core.context import RequestContext
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...core.repair import repair
from ...core.requests import MIN_CHARS, FetchRequest, SearchRequest
from ...core.service import Service
from ...render.hits import render_hits
from ...render.notes import bracketed, budget_note, cache_note, date_note, dropped_hits_notes
from ...render.page import other_addresses, render_page
from ..text_worker import TextWorker

_HIT_COST_IN_CHARS = 200  # Rendering one hit takes about as long as ranking this much page text.


class Tools:
    def __init__(self, service: Service, text_worker: TextWorker, settings: Settings) -> None:
        self._service = service
        self._text_worker = text_worker
        self._settings = settings

    async def call(self, name: str, given: Mapping[str, Any], context: RequestContext) -> tuple[Outcome, str]:
        if name not in TOOLS:
            raise ServiceError(Outcome.UNKNOWN_TOOL)
        arguments, notes = repair(name, given, self._settings.lenient_arguments)
        try:
            if name == "search":
                notes.insert(0, date_note(self._settings.today()))
                return await self._search(SearchRequest.parse(arguments), notes, context)
            return await self._fetch(FetchRequest.parse(arguments), notes, context)
        except ServiceError as error:
            if error.outcome.is_error:
                raise
            # "No results" and "the page cannot be read" are results too, so they carry the notes.
            notes += budget_note(context.stats.budgets, self._settings)
            text = error.text + other_addresses(arguments.get("url", ""))
            return error.outcome, bracketed(notes, MIN_CHARS - len(text)) + text

    async def _search(self, request: SearchRequest, notes: list[str], context: RequestContext) -> tuple[Outcome, str]:
        result = await self._service.search(request, context)
        notes = [
            *notes,
            *budget_note(context.stats.budgets, self._settings),
            *dropped_hits_notes(result),
            *cache_note(result.age),
        ]
        max_chars = request.output_limit(context.profile.output_limit(self._settings.max_output_chars))
        render = partial(render_hits, result.hits, request.query, max_chars, request.need_content, notes)
        chars = sum(len(hit.content) + _HIT_COST_IN_CHARS for hit in result.hits)
        return result.outcome, await self._text_worker.run(render, chars)

    async def _fetch(self, request: FetchRequest, notes: list[str], context: RequestContext) -> tuple[Outcome, str]:
        result = await self._service.fetch(request, context)
        notes = [*notes, *budget_note(context.stats.budgets, self._settings), *cache_note(result.age)]
        max_chars = request.output_limit(context.profile.output_limit(self._settings.max_output_chars))
        render = partial(render_page, result.page, request.url, max_chars, request.offset, request.question, notes)
        return result.outcome, await self._text_worker.run(render, len(result.page.text))
