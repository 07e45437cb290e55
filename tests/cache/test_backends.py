import os
import tracemalloc

import pytest

from deepseek_search_mcp.cache.backends import MemoryBackend
from deepseek_search_mcp.storage.errors import RedisUnavailable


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
