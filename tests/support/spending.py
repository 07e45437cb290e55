"""Running a budget out."""

import asyncio
import itertools

SCRIPTS = ["", "mock-empty", "mock-status=500", "mock-status=429", "mock-status=404"]


async def crowd(clients, count=300):
    """Calls all at once, four in five of which DeepSeek does not bill."""
    turns = zip(range(count), itertools.cycle(clients), itertools.cycle(SCRIPTS))
    return await asyncio.gather(
        *((client.fetch if n % 2 else client.search)(f"{script},mock-delay=0.02") for n, client, script in turns)
    )


async def spend_all(clients):
    """A crowd, then single calls until one is refused. Returns that refusal."""
    await crowd(clients)
    for _ in range(60):
        if (answer := await clients[0].search()).outcome != "ok":
            return answer
    raise AssertionError("no call was refused")
