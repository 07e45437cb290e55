"""18,000 mixed calls with hang-ups and errors, on three workers. What they use must end flat."""

import asyncio
import contextlib
import random
from collections import Counter

from tests.support.client import Client
from tests.support.metrics import Metrics
from tests.support.waiting import until

from .rig import run

SCRIPTS = [""] * 12 + [
    f"mock-{word}" for word in ("empty", "status=404", "status=429", "status=500", "cut", "drop", "delay=0.3")
]
STAGES, CALLS = 3, 6_000


async def soak(rig):
    service = rig.serve(MCP_WORKERS=3, DEEPSEEK_READ_TIMEOUT=0.25, MCP_METRICS_TOKEN="m", MCP_BREAKER_FAILURES=0)
    clients, chance, seen = (
        [Client(service.url, name) for name in ("alice", "bob", "carol")],
        random.Random(7),
        Counter(),
    )

    async def call():
        client, script, kind = chance.choice(clients), chance.choice(SCRIPTS), chance.random()
        if kind < 0.6:
            request = client.search(f"q {script}", need_content=kind < 0.01, count=0 if kind > 0.58 else 5)
        else:
            request = client.fetch(script, question="widget" if kind > 0.9 else None)
        patience = chance.uniform(0.001, 0.15) if chance.random() < 0.1 else 60
        with contextlib.suppress(TimeoutError):
            seen[(await asyncio.wait_for(request, patience)).outcome] += 1

    def tasks(worker):
        with service.only(worker):
            count = int(Metrics(service)("worker_tasks"))
        assert count
        return count

    for stage in range(1, STAGES + 1):
        await run(call, CALLS, 32)
        await until(lambda: not service.slots() and not service.waiting())
        await asyncio.sleep(17)  # idle connections to the fake close, and pacing's keys are all that is left
        workers = service.workers
        yield (
            f"After {stage * CALLS} calls",
            f"{sum(worker.memory_info().rss for worker in workers) / 3e6:.1f} MB a worker, "
            f"{sum(map(tasks, workers))} tasks, {sum(worker.num_fds() for worker in workers)} descriptors, "
            f"{rig.redis.client.dbsize()} Redis keys",
        )
    ledger, fake = service.ledger(), rig.fake.ask()
    yield "Hang-ups", STAGES * CALLS - seen.total()
    yield "Ledger", f"{ledger['billed']} billed, {ledger['unknown']} unknown, {ledger['free']} free"
    yield "Fake", f"{fake['billed']} billed of {fake['requests']}, peak {fake['peak']}"
    never_sent = sum(row["outcomes"].get("hung_up", 0) for row in service.usage())
    yield "Admitted, then never sent", never_sent
    assert ledger["billed"] <= fake["billed"] <= ledger["billed"] + ledger["unknown"]
    assert ledger["billed"] + ledger["unknown"] + ledger["free"] - never_sent == fake["requests"]
    assert not service.events("exception") + service.events("library_error") + service.events("redis_error")


EXPERIMENTS = [soak]
