"""POST /extract. Each distinct page is a fetch of its own, and all of them share the request's deadline."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ...config.settings import Settings
from ...content.clean import one_line
from ...core.context import RequestContext
from ...core.errors import ServiceError
from ...core.outcomes import Outcome
from ...core.page_memory import PageMemory
from ...core.policy import check_tool
from ...core.repair import repair
from ...core.requests import FetchRequest
from ...core.results import page_address
from ...core.service import Service
from ...core.url_guard import public_url
from ...limits.rate_limiter import RateLimiter
from ...observability.reporter import Reporter
from ...render.notes import budget_note
from ...render.page import other_addresses
from ...render.raw import text_or_passages
from ..response import Response
from ..text_worker import TextWorker
from .endpoint import common_fields, error_response, to_json
from .options import ExtractOptions

_FINISHED_PAGES_BYTES = 32 * 2**20  # For pages that wait for the slowest page of their request.
_BYTES_FOR_A_CHARACTER = 3  # As for Chinese in UTF-8.


@dataclass
class _Page:
    address: str
    context: RequestContext
    spellings: list[str] = field(default_factory=list)  # The URLs in the request that name this page.
    outcome: Outcome = Outcome.OK
    error: ServiceError | None = None
    results: list[bytes] = field(default_factory=list)  # As JSON, which takes less memory than Python's text.


class Extract:
    def __init__(
        self,
        service: Service,
        text_worker: TextWorker,
        rate_limiter: RateLimiter,
        settings: Settings,
        reporter: Reporter,
    ) -> None:
        self._service = service
        self._text_worker = text_worker
        self._rate_limiter = rate_limiter
        self._settings = settings
        self._reporter = reporter
        self._finished_pages = PageMemory(_FINISHED_PAGES_BYTES)

    async def __call__(self, body: Mapping[str, Any], context: RequestContext) -> Response:
        options = ExtractOptions.from_body(body)
        check_tool("fetch", context.profile)
        await self._finished_pages.wait_for_room(context, self._settings.queue_seconds)
        pages = _distinct_pages(options.urls, context)
        max_chars = context.profile.output_limit(self._settings.tavily_max_chars)
        for page in pages:  # The most that it can take. When the page has finished, its real size is counted instead.
            self._finished_pages.hold(_BYTES_FOR_A_CHARACTER * max_chars * len(page.spellings), page.context)
        await asyncio.gather(*(self._get(page, page is pages[0], options.query, context) for page in pages))

        response = self._respond(pages, context)
        for page in pages:
            self._reporter.request_ended(page.context, page.outcome, response.status)
        response.is_reported = True
        return response

    async def _get(self, page: _Page, is_counted: bool, query: str, parent: RequestContext) -> None:
        """The page is cut as soon as it arrives, so that the whole of it is never held while others are awaited."""
        try:
            if not is_counted:
                await self._rate_limiter.count_or_refuse(page.context)
            request = _fetch_request(page.address, query)
            result = await self._service.fetch(request, page.context)
            if result.outcome is Outcome.PAGE_WALL:
                raise ServiceError(Outcome.PAGE_WALL)
            max_chars = request.output_limit(page.context.profile.output_limit(self._settings.tavily_max_chars))
            render = partial(text_or_passages, result.page.text, request.question, max_chars)
            text = await self._text_worker.run(render, len(result.page.text) if request.question else 0)
            fields = {"title": one_line(result.page.title, 500), "raw_content": text, "images": []}
            page.outcome, page.results = result.outcome, [to_json({"url": url} | fields) for url in page.spellings]
            self._finished_pages.hold(sum(map(len, page.results)), parent)
        except Exception as error:  # One page's failure must not lose the others, which may have been paid for.
            page.error = self._reporter.to_service_error(error, page.context).with_traceback(None)
            page.outcome = page.error.outcome
        finally:
            page.context.release_memory()

    def _respond(self, pages: list[_Page], context: RequestContext) -> Response:
        errors = [page.error for page in pages if page.error and page.outcome.tavily_status != 400]
        if len(errors) == len(pages) and all(error.outcome.is_error for error in errors):
            return error_response(errors[0])  # Nothing was wrong with any page. The request as a whole failed.
        failures = [
            {"url": url, "error": page.error.text + other_addresses(page.address)}
            for page in pages
            for url in page.spellings
            if page.error
        ]
        notes = budget_note([budget for page in pages for budget in page.context.stats.budgets], self._settings)
        other_fields = to_json({"failed_results": failures} | common_fields(context, notes))
        results = b",".join(result for page in pages for result in page.results)
        outcome = min(pages, key=lambda page: (page.error is not None, page.outcome is not Outcome.OK)).outcome
        return Response(outcome, 200, b'{"results":[%s],%s' % (results, other_fields.removeprefix(b"{")))


def _distinct_pages(urls: list[str], context: RequestContext) -> list[_Page]:
    pages: dict[str, _Page] = {}
    for url in dict.fromkeys(urls):
        address = str(repair("fetch", {"url": url}, lenient=True).arguments.get("url", ""))
        with suppress(ValueError):  # It is refused later, with the reason.
            address = page_address(public_url(address))
        pages.setdefault(address, _Page(address, context.for_part(len(pages)))).spellings.append(url)
    return list(pages.values())


def _fetch_request(address: str, query: str) -> FetchRequest:
    arguments = repair("fetch", {"url": address, "question": query}, lenient=True).arguments
    return _ExtractRequest.parse(arguments)


class _ExtractRequest(FetchRequest):
    example = ExtractOptions.example
