"""The core by itself, with no HTTP server and no MCP."""

import pytest

from deepseek_search_mcp.auth.credentials import Credentials
from deepseek_search_mcp.auth.profiles import Profile
from deepseek_search_mcp.cache.cache import open_cache
from deepseek_search_mcp.config.settings import Settings
from deepseek_search_mcp.core.context import RequestContext
from deepseek_search_mcp.core.errors import ServiceError
from deepseek_search_mcp.core.outcomes import Billing, Outcome
from deepseek_search_mcp.core.requests import FetchRequest, SearchRequest
from deepseek_search_mcp.core.service import Service
from deepseek_search_mcp.deepseek.client import DeepSeekClient
from deepseek_search_mcp.limits.admission import Admission
from deepseek_search_mcp.limits.ledger import Ledger
from deepseek_search_mcp.limits.store import open_limit_store

pytestmark = pytest.mark.anyio


@pytest.fixture
async def core(fake):
    settings = Settings.load(fake.settings | {"MCP_CACHE_SECONDS": "60"})
    credentials = Credentials(settings)
    async with (
        open_limit_store(settings) as store,
        Admission(store, Ledger(store, settings), settings) as admission,
        open_cache(settings, credentials, pytest.fail) as cache,
        DeepSeekClient(settings, credentials) as deepseek,
    ):
        yield Service(cache, admission, deepseek, settings)


async def result_of(call):
    async with call as result:
        return result


async def test_results_are_typed_and_the_context_records_the_bill(core):
    contexts = [RequestContext(Profile("alice")) for _ in range(2)]
    first, again = [await result_of(core.search(SearchRequest(query="widgets", count=3), each)) for each in contexts]
    assert (first.outcome, first.age, again.outcome) == (Outcome.OK, None, Outcome.CACHED)
    assert len(first.hits) == 3
    assert again.hits == first.hits
    assert [context.stats.billing for context in contexts] == [Billing.BILLED, Billing.CACHED]


async def test_a_failure_is_one_typed_error(core):
    context = RequestContext(Profile("alice"))
    with pytest.raises(ServiceError) as raised:
        await result_of(core.fetch(FetchRequest(url="https://example.com/mock-status=404"), context))
    assert (raised.value.outcome, context.stats.billing) == (Outcome.PAGE_UNREADABLE, Billing.FREE)
