"""Checks the limits' Redis and the cache's Redis."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import SecretStr

from ...cache.backends import RedisBackend
from ...config.secret import Secret
from ...config.settings import Settings
from ...limits.store import NEARLY_FULL, LimitStore
from ...storage.clients import client_for
from ...storage.connection import PipelinedConnection
from ...storage.errors import RedisAccessDenied, RedisRefused, RedisUnavailable, SentinelAccessDenied
from ...storage.keys import key_base
from .finding import Finding, note, ok, problem

OLDEST_REDIS = (7, 0)
_ACL = (
    "Redis refused the password, or its ACL refuses a command or a script that the service needs. Correct the URL, "
    "or grant the rights that docs/redis.md lists."
)
_SENTINEL_PASSWORD = "Sentinel refused the login. Correct sentinel_password, and sentinel_username, in the URL."
_SENTINEL_ACL = (
    "Sentinel's ACL does not give its user the permission +sentinel|masters. Grant it, as docs/redis.md shows."
)
_UNDECLARED_KEYS = (
    "Redis accepts writes but refuses the service's scripts. They build key names that they do not declare, which the "
    "cluster proxies of managed services reject. Use a single primary, with or without replicas."
)


@dataclass
class _Inspection:
    setting: str
    info: dict[str, Any] = field(default_factory=dict)  # Empty if Redis did not answer INFO.
    error: str | None = None


async def check_stores(environ: Mapping[str, str], settings: Settings) -> AsyncIterator[Finding]:
    limits = _Inspection("REDIS_URL")
    if settings.redis_url:
        limits = await _inspect("REDIS_URL", settings.redis_url, settings)
        for finding in _findings(limits, _limits_problems(limits.info), "Redis is up, persistent and never evicts."):
            yield finding
    elif not Secret.find("REDIS_URL", environ):
        yield note("No Redis: limits and usage reset on restart, and `usage` cannot run. Set REDIS_URL to keep them.")
    if settings.cache_seconds and settings.cache_redis_url:
        cache = await _inspect("MCP_CACHE_REDIS_URL", settings.cache_redis_url, settings)
        problems = _cache_problems(cache.info, limits.info)
        for finding in _findings(cache, problems, "The cache's Redis is up, bounded and in memory."):
            yield finding


def _findings(inspection: _Inspection, problems_in_info: Iterator[Finding], all_is_well: str) -> list[Finding]:
    findings = [problem(f"{inspection.setting}: {inspection.error}")] if inspection.error else []
    if inspection.info:
        return [*findings, *problems_in_info] or [ok(all_is_well)]
    unchecked = "Redis works, but it refuses INFO, so its version, persistence and eviction policy were not checked."
    return findings or [note(f"{inspection.setting}: {unchecked}")]


async def _inspect(setting: str, url: SecretStr, settings: Settings) -> _Inspection:
    inspection = _Inspection(setting)
    async with PipelinedConnection(client_for(url.get_secret_value()), 3) as connection:
        try:
            with suppress(RedisRefused):
                inspection.info = await connection.call("INFO")
            inspection.error = await _try_writing(connection, settings, is_cache=setting != "REDIS_URL")
        except SentinelAccessDenied as failure:
            inspection.error = _SENTINEL_ACL if "Permission" in failure.kind else _SENTINEL_PASSWORD
        except RedisAccessDenied:
            inspection.error = _ACL
        except RedisUnavailable as failure:
            inspection.error = f"Redis did not answer ({failure.kind}). Start it, or correct the address."
            if failure.kind == "MasterNotFoundError":
                inspection.error = "No Sentinel named a primary. Check their addresses, and the primary's name."
    return inspection


async def _try_writing(connection: PipelinedConnection, settings: Settings, is_cache: bool) -> str | None:
    """Tries a plain write and then a script, because the step that fails names the cause."""
    key = key_base(settings.redis_prefix, "cache" if is_cache else "limits") + "doctor"
    error = "Redis refuses writes. Raise its maxmemory, free its disk, or use a primary that is not part of a cluster."
    try:
        await connection.call("SET", key, "doctor", "PX", 1000)
        error = _UNDECLARED_KEYS
        if is_cache:
            backend = RedisBackend(connection)
            await backend.size(key)
            await backend.get(key)
            await backend.lock(key, b"doctor", 1)
            await backend.unlock(key, b"doctor")
        else:
            await LimitStore(connection, settings).run("ready")
    except RedisAccessDenied:
        raise
    except RedisRefused:
        return error
    return None


def _limits_problems(info: dict[str, Any]) -> Iterator[Finding]:
    version = str(info.get("redis_version", "0"))
    if tuple(map(int, version.split(".")[:2])) < OLDEST_REDIS:
        yield problem(f"Redis {version} is older than any that this service is tested on; upgrade to 7.0 or later.")
    if not info.get("aof_enabled"):
        yield note(
            "Redis has no append-only file, so a restart can reset the budgets. Set `appendonly yes` or, on a managed "
            "service that has no such setting, keep a replica."
        )
    if (most := info.get("maxmemory")) and (share := info.get("used_memory", 0) / most) >= NEARLY_FULL:
        yield note(f"Redis is {share:.0%} full. When its memory is used up, every call is refused; raise `maxmemory`.")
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
