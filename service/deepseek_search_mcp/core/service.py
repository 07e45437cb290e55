"""The order of one call: arguments, cache, the paid request, text."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeVar

from ..cache.cache import Ask, BeforeSending, Cache
from ..cache.entries import CacheResult
from ..config.settings import Settings
from ..content.clean import clean
from ..deepseek import wire
from ..limits.ledger import Ledger
from ..render.hits import render_hits
from ..render.page import render_page
from .context import RequestContext
from .outcomes import Billing, Outcome, ServiceError
from .paid import PaidCalls
from .requests import FetchArguments, SearchArguments
from .results import Hit, Page, page_address
from .url_guard import public_url

T = TypeVar("T")

_HEAVY_CHARS = 30_000  # work on more text than this leaves the event loop


class Tools:
    def __init__(
        self, paid: PaidCalls, cache: Cache | None, ledger: Ledger, pool: Executor, settings: Settings
    ) -> None:
        self._paid = paid
        self._cache = cache
        self._ledger = ledger
        self._pool = pool
        self._settings = settings

    async def search(self, given: Mapping[str, Any], context: RequestContext) -> tuple[Outcome, str]:
        arguments = SearchArguments.parse(given)
        payload: dict[str, object] = {
            "query": arguments.query,
            "count": arguments.count,
            "need_content": arguments.need_content,
        }

        async def read(document: dict[str, Any]) -> list[Hit]:
            return wire.read_hits(document)

        async def ask(before_sending: BeforeSending) -> list[Hit]:
            hits = await self._paid.send(context, "search", payload, read, before_sending)
            if self._cache and arguments.need_content:
                await self._cache.keep_spares(context.profile.name, _pages_in(hits))
            return hits

        found = await self._obtain(context, "search", repr(payload), ask)
        room = arguments.room(self._settings.max_output_chars)
        render = partial(render_hits, found.value, arguments.query, room, arguments.need_content, _age_note(found))
        text = await self._compute(sum(len(hit.content) for hit in found.value), render)
        return Outcome.OK if found.fresh else Outcome.CACHED, text

    async def fetch(self, given: Mapping[str, Any], context: RequestContext) -> tuple[Outcome, str]:
        arguments = FetchArguments.parse(given)
        address = page_address(arguments.url)

        async def read(document: dict[str, Any]) -> Page:
            size = len(content) if isinstance(content := document.get("content"), str) else 0
            work = partial(wire.read_page, document, self._settings.unescape)
            # Not in the pool: this holds a slot, so it must not wait behind another call's ranking.
            return work() if size < 4 * _HEAVY_CHARS else await asyncio.to_thread(work)

        async def ask(before_sending: BeforeSending) -> Page | CacheResult[Page]:
            try:
                page = await self._paid.send(context, "fetch", {"url": arguments.url}, read, before_sending)
                if not page.text or page.text.isspace():  # DeepSeek billed it, but there is nothing to show
                    raise ServiceError(Outcome.PAGE_EMPTY)
            except ServiceError as stop:
                cache = None if stop.outcome.is_error else self._cache  # no error: the page could not be read
                if cache and (spare := await cache.spare(context.profile.name, address)):
                    return spare
                raise
            return page

        found: CacheResult[Page] = await self._obtain(context, "fetch", address, ask)
        page, room = found.value, arguments.room(self._settings.max_output_chars)
        render = partial(render_page, page, arguments.url, room, arguments.offset, arguments.question, _age_note(found))
        text = await self._compute(len(page.text) if arguments.question else 0, render)
        return (Outcome.RESCUED if page.from_search else Outcome.OK) if found.fresh else Outcome.CACHED, text

    async def _obtain(self, context: RequestContext, tool: str, subject: str, ask: Ask[T]) -> CacheResult[T]:
        if not self._cache:
            return CacheResult.of(await ask(None))
        found: CacheResult[T] = await self._cache.obtain(context, tool, subject, ask)
        if not found.fresh:
            context.billing = Billing.CACHED
            await self._ledger.record_saving(context.request_id, context.profile.name, tool)
        return found

    async def _compute(self, chars: int, work: Callable[[], T]) -> T:
        return work() if chars < _HEAVY_CHARS else await asyncio.get_running_loop().run_in_executor(self._pool, work)


def _pages_in(hits: list[Hit]) -> dict[str, Page]:
    """By the address under which a fetch would look for them."""
    pages = {}
    for hit in hits:
        try:
            address = page_address(public_url(hit.url))
        except ValueError:
            continue
        if text := clean(hit.content):
            pages[address] = Page(hit.title, text, from_search=True)
    return pages


def _age_note(found: CacheResult[Any]) -> str:
    return "" if found.age is None else f"[From the cache, {found.age} s old.]"
