"""What must hold after every fault."""

import itertools
import json

from .client import Client, start
from .waiting import until

_serials = itertools.count()


def held_searches(service, count, profile="alice"):
    """Each has a query of its own, so that a second sending would show."""
    return start(*(Client(service.url, profile).search(f"call{next(_serials)} mock-hold") for _ in range(count)))


async def finish(fake, calls):
    await until(lambda: fake.ask("release") and all(call.done() for call in calls))
    return [call.result() for call in calls]


async def assert_settled(service, fake, requests, **calls):
    """No slot held, nobody waiting, nothing sent twice, and exactly this ledger."""
    expected = {**calls, "cost": 5000 * (calls.get("billed", 0) + calls.get("unknown", 0))}
    expected = {name: count for name, count in expected.items() if count}
    await until(lambda: service.ledger() == expected and not service.slots() and not service.waiting())
    bodies = [json.dumps(request["body"]) for request in fake.ask("seen")["seen"]]
    assert len(bodies) == len(set(bodies)) == requests
    assert not service.redis.exists(f"{service.base}held", f"{service.base}offers")
