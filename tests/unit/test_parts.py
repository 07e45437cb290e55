"""Small parts with a promise of their own."""

import json
import logging
import os
import re
import tomllib
import tracemalloc

import pytest

from deepseek_search_mcp import __version__
from deepseek_search_mcp.api.mcp.catalog import catalog
from deepseek_search_mcp.cache.backends import MemoryBackend
from deepseek_search_mcp.config.settings import Settings
from deepseek_search_mcp.observability.log import LibraryErrorHandler, Log
from deepseek_search_mcp.storage.connection import RedisUnavailable
from tests.support.programs import ROOT


@pytest.mark.anyio
@pytest.mark.parametrize("entry_bytes", [1, 300_000])
async def test_the_embedded_cache_stays_within_its_size_and_drops_the_least_used(entry_bytes):
    backend, size = MemoryBackend(2**20), 2**20
    tracemalloc.start()
    try:
        await backend.put("often read", b"x", 60)
        for number in range(5000 if entry_bytes == 1 else 20):
            await backend.put(f"{number:0100}", os.urandom(entry_bytes), 60)
            await backend.get("often read")
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert size / 3 < held < size
    assert await backend.get("often read", f"{0:0100}") == [b"x", None]
    with pytest.raises(RedisUnavailable):
        await backend.put("too large", bytes(size), 60)


def test_an_exception_is_logged_by_type_and_place_alone(capsys):
    logger = logging.Logger("library")
    logger.addHandler(LibraryErrorHandler(Log("errors")))
    try:
        raise ExceptionGroup("zq", [KeyError("zq")])
    except ExceptionGroup:
        logger.exception("zq")
    try:
        int("zq")
    except ValueError:
        logger.exception("zq %s", "zq")
    logger.error("zq")
    output = capsys.readouterr().err
    grouped, plain, bare = map(json.loads, output.splitlines())
    assert (grouped["type"], plain["type"], bare["event"]) == ("KeyError", "ValueError", "library_error")
    assert plain["where"][0].startswith("unit/test_parts.py:")
    assert "zq" not in output


def test_schemas_are_flat_and_descriptions_teach():
    search, fetch = catalog(Settings.load({}))
    for tool, required in ((search, "query"), (fetch, "url")):
        assert (tool.annotations.readOnlyHint, tool.outputSchema) == (True, None)
        assert tool.inputSchema["required"] == [required]
        for rules in tool.inputSchema["properties"].values():
            assert rules["type"] in ("string", "integer", "boolean")
            assert rules.keys() <= {"type", "description", "minimum", "maximum"}
    assert all(words in str(search) for words in ("site:", "after:2026-01-31", "128", "costs money"))
    assert all(words in str(fetch) for words in ("PDF", "page's language", "each further offset"))


def test_one_version_everywhere():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == __version__
    assert set(re.findall(r"APP_IMAGE:-deepseek-search-mcp:([^}]+)", (ROOT / "compose.yaml").read_text())) == {
        __version__
    }


def test_the_locks_are_hashed_and_name_no_index():
    for lock in (ROOT / "ops").glob("*.lock"):
        for requirement in lock.read_text().replace("\\\n", "").splitlines():
            assert re.fullmatch(r"[a-z0-9-]+==[^/]+ --hash=sha256:[0-9a-f]{64}", requirement)
