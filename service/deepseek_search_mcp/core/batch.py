"""Fetches several pages for one request. Each distinct page is a call of its own, and all share one deadline."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Self

from .addresses import page_address
from .context import RequestContext
from .errors import ServiceError
from .outcomes import Outcome
from .page_memory import PageMemory
from .policy import check_tool
from .repair import repair
from .requests import FetchRequest
from .results import Page
from .service import Service
from .text_worker import TextWorker
from .url_guard import public_url

Render = Callable[[Page, str | None, int], bytes]  # It gets the page, the question and the most characters.

_FINISHED_PAGES_BYTES = 32 * 2**20  # For pages that wait for the slowest page of their request.
_BYTES_FOR_A_CHARACTER = 3  # As for Chinese in UTF-8.
_EARLY_SHARE, _MOST_EARLY_SECONDS = 0.15, 1.0  # How long before the caller's time-out the answer leaves.


class BatchRequest(NamedTuple):
    urls: list[str]
    question: str
    max_chars: int  # For each page.
    example: str  # Of a correct call, for a URL that is refused.
    timeout: float | None = None  # The seconds after which the caller gives up.


@dataclass
class BatchPage:
    address: str
    context: RequestContext
    spellings: list[str] = field(default_factory=list)  # The URLs in the request that name this page.
    outcome: Outcome = Outcome.OK
    error: ServiceError | None = None
    rendered: bytes = b""
    is_late: bool = False  # The request was answered without it. It is reported when it ends.


@dataclass
class BatchFetcher:
    service: Service
    text_worker: TextWorker
    count_request: Callable[[RequestContext], Awaitable[None]]  # Against the rate limit.
    to_service_error: Callable[[Exception, RequestContext], ServiceError]
    report_late_page: Callable[[RequestContext, Outcome], None]
    queue_seconds: float
    _memory: PageMemory = field(default_factory=lambda: PageMemory(_FINISHED_PAGES_BYTES))
    _running: set[asyncio.Task[None]] = field(default_factory=set)
    _requests: Counter[str] = field(default_factory=Counter)  # Those in progress, by profile.

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """Late pages have been paid for, so they are settled before the worker ends."""
        await asyncio.gather(*self._running)

    @asynccontextmanager
    async def fetch(
        self, request: BatchRequest, context: RequestContext, render: Render
    ) -> AsyncIterator[list[BatchPage]]:
        """The first page has already been counted against the rate limit, as the request itself."""
        check_tool("fetch", context.profile)
        seconds = request.timeout and request.timeout - min(_EARLY_SHARE * request.timeout, _MOST_EARLY_SECONDS)
        context.gives_up_at = context.started + seconds if seconds else None
        context.is_bulk = len(request.urls) > 1 and self._requests[context.profile.name] > 0
        pages = _distinct_pages(request.urls, context)
        most = _BYTES_FOR_A_CHARACTER * request.max_chars
        with self._in_progress(context.profile.name), self._memory.hold(context) as memory:
            await memory.wait_for_room(self.queue_seconds)
            memory.add(most * sum(len(page.spellings) for page in pages))

            async def get(page: BatchPage) -> None:
                error, rendered = None, b""
                try:
                    if page is not pages[0]:
                        await self.count_request(page.context)
                    outcome, rendered = await self._fetch_and_render(page, request, render)
                except Exception as fault:  # One page's failure must not lose the others, which may have been paid for.
                    error = self.to_service_error(fault, page.context).with_traceback(None)
                    outcome = error.outcome
                if page.is_late:
                    self.report_late_page(page.context, outcome)
                else:
                    page.outcome, page.error, page.rendered = outcome, error, rendered
                    memory.add((len(rendered) - most) * len(page.spellings))

            tasks = [asyncio.create_task(get(page)) for page in pages]
            for task in tasks:
                self._running.add(task)
                task.add_done_callback(self._running.discard)
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(context.gives_up_at):
                        await asyncio.wait(tasks)
            finally:
                for page in (page for page, task in zip(pages, tasks, strict=True) if not task.done()):
                    page.is_late, page.outcome = True, Outcome.CALLER_TIMEOUT
                    page.error = ServiceError(page.outcome)
            yield pages

    @contextmanager
    def _in_progress(self, profile: str) -> Iterator[None]:
        self._requests[profile] += 1
        try:
            yield
        finally:
            self._requests[profile] -= 1

    async def _fetch_and_render(self, page: BatchPage, batch: BatchRequest, render: Render) -> tuple[Outcome, bytes]:
        """The page is cut as soon as it arrives, so that the whole of it is never held while others are awaited."""
        question = repair("fetch", {"question": batch.question}, lenient=True).arguments
        request = FetchRequest.parse({"url": page.address, **question}, batch.example)
        async with self.service.fetch(request, page.context) as result:
            if result.outcome is Outcome.PAGE_WALL:
                raise ServiceError(Outcome.PAGE_WALL)
            if page.is_late:
                return result.outcome, b""
            work = partial(render, result.page, request.question, request.output_limit(batch.max_chars))
            chars = len(result.page.text) if request.question else 0
            return result.outcome, await self.text_worker.run(work, chars, page.context)


def _distinct_pages(urls: list[str], context: RequestContext) -> list[BatchPage]:
    pages: dict[str, BatchPage] = {}
    for url in dict.fromkeys(urls):
        address = str(repair("fetch", {"url": url}, lenient=True).arguments.get("url", ""))
        with suppress(ValueError):  # It is refused later, with the reason.
            address = page_address(public_url(address))
        pages.setdefault(address, BatchPage(address, context.for_part(len(pages)))).spellings.append(url)
    return list(pages.values())
