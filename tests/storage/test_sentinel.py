import asyncio

import pytest

from deepseek_search_mcp.config.redis_url import parse_sentinel_url
from tests.support.client import Client
from tests.support.sentinel import SentinelGroup
from tests.support.waiting import PATIENCE, until


@pytest.mark.anyio
@pytest.mark.parametrize("cause", ["the primary freezes", "the primary stops", "the operator asks for it"])
async def test_after_a_fail_over_the_days_spend_still_counts(app, fake, cause):
    with SentinelGroup() as group:
        service = app(REDIS_URL=group.url, MCP_DAILY_BUDGET="0.02")
        service.redis, client = group.replica.client, Client(service.url)
        assert [(await client.search()).outcome for _ in range(3)] == ["ok"] * 3
        await until(lambda: service.ledger()["billed"] == 3)

        if cause == "the primary freezes":
            group.primary.freeze()
        elif cause == "the primary stops":
            group.primary.stop()
        else:
            await until(group.start_failover)
        await until(group.is_promoted)
        async with asyncio.timeout(PATIENCE):
            while not group.replica.client.exists(f"{service.base}window:bob"):
                await Client(service.url, "bob").ping()
        assert [(await client.search()).outcome for _ in range(2)] == ["ok", "service_budget"]
        assert [row["billed"] for row in service.usage()] == [4]
        assert service.command("doctor", "--quiet").stdout == ""


def test_the_parts_of_a_url():
    url = parse_sentinel_url(
        "redis+sentinel://me:p%40ss@a,[::1]:1/name/2?sentinel_password=s&ssl=true&ssl_ca_certs=/ca"
    )
    tls = {"ssl": True, "ssl_ca_certs": "/ca", "ssl_check_hostname": True}
    assert (url.sentinels, url.name) == ([("a", 26379), ("::1", 1)], "name")
    assert url.primary_options == tls | {"username": "me", "password": "p@ss", "db": 2}
    assert url.sentinel_options == tls | {"username": None, "password": "s"}
    assert "p@ss" not in repr(url)
