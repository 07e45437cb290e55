"""The limits' Redis, and the cache's."""

from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any

from pydantic import SecretStr

from ...config.secret import Secret
from ...config.settings import Settings
from ...limits.store import LimitStore
from ...storage.clients import client_for
from ...storage.connection import PipelinedConnection
from ...storage.errors import RedisAccessDenied, RedisUnavailable
from .finding import Finding, note, ok, problem

OLDEST_REDIS = (7, 0)


async def check_stores(environ: Mapping[str, str], settings: Settings) -> AsyncIterator[Finding]:
    limits: dict[str, Any] = {}
    if settings.redis_url:
        try:
            limits, writable = await _inspect(settings.redis_url, settings)
        except RedisUnavailable as failure:
            yield _unreachable("REDIS_URL", failure)
        else:
            for finding in list(_limits_problems(limits, writable)) or [
                ok("Redis is up, persistent and never evicts.")
            ]:
                yield finding
    elif not Secret.find("REDIS_URL", environ):
        yield note("No Redis: limits and usage reset on restart, and `usage` cannot run. Set REDIS_URL to keep them.")
    if settings.cache_seconds and settings.cache_redis_url:
        try:
            cache, _ = await _inspect(settings.cache_redis_url, settings)
        except RedisUnavailable as failure:
            yield _unreachable("MCP_CACHE_REDIS_URL", failure)
        else:
            for finding in list(_cache_problems(cache, limits)) or [
                ok("The cache's Redis is up, bounded and in memory.")
            ]:
                yield finding


async def _inspect(url: SecretStr, settings: Settings) -> tuple[dict[str, Any], bool]:
    async with PipelinedConnection(client_for(url.get_secret_value()), 3) as connection:
        return await connection.call("INFO"), await LimitStore(connection, settings).is_ready()


def _unreachable(setting: str, failure: RedisUnavailable) -> Finding:
    if isinstance(failure, RedisAccessDenied):
        return problem(f"{setting}: Redis refused the password or the user's rights; correct them in the URL.")
    return problem(f"{setting}: Redis did not answer ({failure}); start it, or correct the address.")


def _limits_problems(info: dict[str, Any], writable: bool) -> Iterator[Finding]:
    version = str(info.get("redis_version", "0"))
    if tuple(map(int, version.split(".")[:2])) < OLDEST_REDIS:
        yield problem(f"Redis {version} is older than any that this service is tested on; upgrade to 7.0 or later.")
    if not writable:
        yield problem("Redis refuses writes, so calls are refused; raise maxmemory, free its disk, or use the primary.")
    if not info.get("aof_enabled"):
        yield problem("Redis has no append-only file, so a restart can reset the budgets; set `appendonly yes`.")
    if info.get("maxmemory_policy") != "noeviction":
        yield problem("Redis may evict keys, and a budget with them; set `maxmemory-policy noeviction`.")


def _cache_problems(info: dict[str, Any], limits: dict[str, Any]) -> Iterator[Finding]:
    if limits and info.get("run_id") == limits.get("run_id"):
        yield problem("MCP_CACHE_REDIS_URL: this is the limits' Redis, which must hold no results; start another.")
        return
    if not info.get("maxmemory") or info.get("maxmemory_policy") == "noeviction":
        yield problem("The cache's Redis never evicts old entries; set `maxmemory` and `maxmemory-policy allkeys-lru`.")
    if info.get("aof_enabled"):
        yield problem('The cache\'s Redis writes results to disk; set `appendonly no` and `save ""`.')
