"""POST /extract. Each distinct page is a call of its own."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ...config.settings import Settings
from ...content.clean import one_line
from ...content.question import Question
from ...core.batch import BatchFetcher, BatchPage
from ...core.context import RequestContext
from ...core.outcomes import Outcome
from ...core.results import Page
from ...observability.reporter import Reporter
from ...render.chunks import page_chunks
from ...render.notes import budget_note
from ...render.page import other_addresses
from ...render.raw import cut_visibly, text_or_passages
from ..response import Response, to_json
from .endpoint import common_fields, usage_field
from .errors import STATUSES, TEXTS, error_response
from .options import ExtractOptions


class Extract:
    def __init__(self, fetcher: BatchFetcher, settings: Settings, reporter: Reporter) -> None:
        self._fetcher = fetcher
        self._settings = settings
        self._reporter = reporter

    async def __call__(self, body: Mapping[str, Any], context: RequestContext) -> Response:
        options = ExtractOptions.from_body(body)
        request = options.to_request(context.profile.output_limit(self._settings.tavily_max_chars))
        async with self._fetcher.fetch(request, context, partial(_render, options.chunks_per_source)) as pages:
            response = self._respond(pages, options, context)
        for page in (page for page in pages if not page.is_late):
            self._reporter.request_ended(page.context, page.outcome, response.status)
        response.is_reported = True
        return response

    def _respond(self, pages: list[BatchPage], options: ExtractOptions, context: RequestContext) -> Response:
        if pages[0].error and all(page.outcome.is_error and STATUSES[page.outcome] != 400 for page in pages):
            return error_response(pages[0].error)  # Nothing was wrong with any page. The request as a whole failed.
        failures = [
            {"url": url, "error": TEXTS.get(page.outcome, page.error.text) + other_addresses(page.address)}
            for page in pages
            for url in page.spellings
            if page.error
        ]
        notes = budget_note([budget for page in pages for budget in page.context.stats.budgets], self._settings)
        usage = usage_field(options.include_usage, (page.context for page in pages))
        other_fields = to_json({"failed_results": failures} | common_fields(context, notes) | usage)
        results = b",".join(
            b'{"url":%s,%s' % (to_json(url), page.rendered)
            for page in pages
            for url in page.spellings
            if not page.error
        )
        outcome = min(pages, key=lambda page: (page.error is not None, page.outcome is not Outcome.OK)).outcome
        return Response(outcome, 200, b'{"results":[%s],%s' % (results, other_fields.removeprefix(b"{")))


def _render(chunks: int | None, page: Page, question: str | None, max_chars: int) -> bytes:
    """A result's JSON after its `url`. That takes less memory than Python's text while it waits for the other pages."""
    if chunks and question:  # As on Tavily, the field has a meaning only beside a query.
        text = cut_visibly(page_chunks(page.text, Question(question), chunks), max_chars)
    else:
        text = text_or_passages(page, question, max_chars)
    return to_json({"title": one_line(page.title, 500), "raw_content": text, "images": []}).removeprefix(b"{")
