"""The two MCP tools. Each builds a request from its arguments, calls the core, and renders the result as text."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ...auth.profiles import TOOLS
from ...config.settings import Settings
from ...core.addresses import address_on_any_host
from ...core.context import RequestContext
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...core.repair import repair
from ...core.requests import MIN_CHARS, FetchRequest, SearchRequest
from ...core.results import Dropped, merge_hits
from ...core.service import Service
from ...core.text_worker import TextWorker
from ...render.hits import render_hits
from ...render.notes import bracketed, budget_note, cache_note, date_note, filter_notes
from ...render.page import other_addresses, render_page
from .errors import TEXTS

_DROPPED = {Dropped.DATE: "older than `freshness` allows, or undated", Dropped.DOMAIN: "outside the domains asked for"}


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
                request = SearchRequest.parse(arguments | {"may_shorten": self._settings.lenient_arguments})
                return await self._search(request, notes + request.notes, context)
            return await self._fetch(FetchRequest.parse(arguments), notes, context)
        except ServiceError as error:
            if error.outcome.is_error:
                raise
            text = TEXTS.get(error.outcome, error.text) + other_addresses(arguments.get("url", ""))
            return error.outcome, self._nothing_to_show(text, notes, context)

    async def _search(self, request: SearchRequest, notes: list[str], context: RequestContext) -> tuple[Outcome, str]:
        async with self._service.search(request, context) as result:
            if result.outcome is Outcome.NO_HITS:
                return result.outcome, self._nothing_to_show(result.outcome.text, notes, context)
            notes += budget_note(context.stats.budgets, self._settings)
            notes += filter_notes(result, _DROPPED) + cache_note(result.age)
            max_chars = request.output_limit(context.profile.output_limit(self._settings.max_output_chars))
            hits = merge_hits(result.hits, address_on_any_host)
            render = partial(render_hits, hits, request.query, max_chars, request.need_content, notes)
            return result.outcome, await self._text_worker.run(render, result.chars, context)

    async def _fetch(self, request: FetchRequest, notes: list[str], context: RequestContext) -> tuple[Outcome, str]:
        async with self._service.fetch(request, context) as result:
            notes += budget_note(context.stats.budgets, self._settings) + cache_note(result.age)
            max_chars = request.output_limit(context.profile.output_limit(self._settings.max_output_chars))
            render = partial(render_page, result.page, request.url, max_chars, request.offset, request.question, notes)
            return result.outcome, await self._text_worker.run(render, len(result.page.text), context)

    def _nothing_to_show(self, text: str, notes: list[str], context: RequestContext) -> str:
        """That is a result too, so it carries the notes."""
        return bracketed(notes + budget_note(context.stats.budgets, self._settings), MIN_CHARS - len(text)) + text
