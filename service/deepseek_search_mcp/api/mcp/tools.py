"""The two MCP tools. Each builds a request from its arguments, calls the core, and renders the result as text."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ...config.settings import Settings
from ...core.context import RequestContext
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...core.requests import FetchRequest, SearchRequest
from ...core.service import Service
from ...render.hits import render_hits
from ...render.page import render_page
from ..text_worker import TextWorker


class Tools:
    def __init__(self, service: Service, text_worker: TextWorker, settings: Settings) -> None:
        self._service = service
        self._text_worker = text_worker
        self._settings = settings

    async def call(self, name: str, arguments: Mapping[str, Any], context: RequestContext) -> tuple[Outcome, str]:
        if name == "search":
            return await self._search(SearchRequest.parse(arguments), context)
        if name == "fetch":
            return await self._fetch(FetchRequest.parse(arguments), context)
        raise ServiceError(Outcome.UNKNOWN_TOOL)

    async def _search(self, request: SearchRequest, context: RequestContext) -> tuple[Outcome, str]:
        result = await self._service.search(request, context)
        max_chars = request.output_limit(self._settings.max_output_chars)
        render = partial(render_hits, result.hits, request.query, max_chars, request.need_content, _note(result.age))
        return result.outcome, await self._text_worker.run(render, sum(len(hit.content) for hit in result.hits))

    async def _fetch(self, request: FetchRequest, context: RequestContext) -> tuple[Outcome, str]:
        result = await self._service.fetch(request, context)
        max_chars = request.output_limit(self._settings.max_output_chars)
        page, note = result.page, _note(result.age)
        render = partial(render_page, page, request.url, max_chars, request.offset, request.question, note)
        return result.outcome, await self._text_worker.run(render, len(page.text) if request.question else 0)


def _note(age: int | None) -> str:
    return "" if age is None else f"[From the cache, {age} s old.]"
