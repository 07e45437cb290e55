"""What a team of 500 costs: for each call, for a scrape, for the operator's commands and in Redis."""

import asyncio
import itertools
import random
import time
from datetime import timedelta

import psutil

from deepseek_search_mcp.config.settings import Settings
from tests.support.receiver import Receiver
from tests.support.service import command_process, profiles
from tests.support.waiting import until

from .rig import ratios, run, spread
from .speed import interleaved

NAMES = [f"person.number{number}" for number in range(500)]
ENDINGS = {
    "search": ("billed ok", "free no_hits", "cached cached"),
    "fetch": ("billed ok", "free page_unreadable", "cached cached"),
}


def group_of(name):
    return f"group{int(name.removeprefix('person.number')) % 25}"


def write_days(service, days, names):
    """Each profile has used both tools, with three outcomes each, and has stayed under 80% of its budget."""
    chance = random.Random(1)
    for day in days:
        usage, groups = {"CNY": 0}, {}
        for name, (tool, endings) in itertools.product(names, ENDINGS.items()):
            counts = {ending: chance.randint(1, 60) for ending in endings}
            counts |= {"cost": 5000 * counts["billed ok"], "saved": 5000 * counts["cached cached"]}
            usage["CNY"] += counts["cost"]
            for ending, count in counts.items():
                usage[f"{name} {tool} CNY {ending}"] = count
                field = f"{group_of(name)} {tool} CNY {ending.split()[0]}"
                groups[field] = groups.get(field, 0) + count
        service.redis.hset(f"{service.base}usage:{day}", mapping=usage)
        service.redis.hset(f"{service.base}groups:{day}", mapping=groups)


def this_month(service):
    """All of its days, so that the figures do not depend on today's date."""
    first = Settings.load(service.env).today().replace(day=1)
    return [day for number in range(31) if (day := first + timedelta(days=number)).month == first.month]


def serve_team(rig, names, **settings):
    tokens = profiles(**{name: {"group": group_of(name), "monthly_budget": 10**4} for name in names})
    groups = {"@groups": {group_of(name): {"monthly_budget": 10**5} for name in names}}
    service = rig.serve(tokens | groups, MCP_MONTHLY_BUDGET=10**6, **settings)
    write_days(service, this_month(service), names)
    return service


async def calls_and_scrapes(rig):
    watched = {
        "MCP_NOTIFY_URLS": rig.enter_context(Receiver()).url,
        "MCP_METRICS_TOKEN": "m",
        "MCP_LOOP_ALERT_CALLS": 10**6,
    }
    contestants, redis = {}, psutil.Process(rig.redis.process.pid)
    for names in (NAMES[:1], NAMES):
        service = serve_team(rig, names, **watched)
        calls = itertools.cycle([rig.search(service.url, profile=name) for name in names])
        await run(lambda calls=calls: next(calls)(), 500)
        contestants[len(names)] = [*service.workers, redis], lambda calls=calls: next(calls)(), 200
    figures = await interleaved(contestants)
    yield "CPU with Redis, alerts and metrics: 500 profiles / 1", ratios(figures[500], figures[1])
    yield (
        "A scrape with 500 profiles: s",
        spread(
            service.http.get("/metrics", headers={"Authorization": "Bearer m"}).elapsed.total_seconds()
            for _ in range(15)
        ),
    )


async def commands(rig):
    service = serve_team(rig, NAMES)
    await asyncio.gather(*(rig.search(service.url, profile=name)() for name in NAMES[:100]))
    for name in NAMES[100:]:
        await rig.search(service.url, profile=name)()
    (people := rig.folder / "people.csv").write_text(
        "name,group,expires,monthly_budget\n" + "".join(f"{name},{group_of(name)},90d,20\n" for name in NAMES)
    )

    def seconds(*arguments, **env):
        began, done = time.perf_counter(), command_process(*arguments, env=service.env | env)
        assert done.returncode == 0, done.stderr
        assert done.stdout.count("person.number") >= 500
        return time.perf_counter() - began

    files = (str(rig.folder / f"{number}.json") for number in range(5))
    yield (
        "token import of 500: s",
        spread(seconds("token", "import", str(people), MCP_TOKENS_FILE=file) for file in files),
    )
    statement = f"usage --month {this_month(service)[0]:%Y-%m}"
    for command in ("token list", "status", statement, f"{statement} --json", f"{statement} --by profile --csv"):
        yield f"{command}: s", spread(seconds(*command.split()) for _ in range(5))


async def ledger_size(rig):
    """As on the last day of a month, when the most days are not yet packed."""
    most = rig.redis.client.info("memory")["maxmemory"]
    rig.redis.client.config_set("maxmemory", 0, "appendonly", "no")
    service = serve_team(rig, NAMES)
    days = this_month(service)
    write_days(service, (days[-1] - timedelta(days=age) for age in range(len(days), 400)), NAMES)
    yield "400 days of 500 profiles, not packed: MiB", rig.redis.client.info("memory")["used_memory"] / 2**20
    rig.serve(MCP_REDIS_PREFIX=service.env["MCP_REDIS_PREFIX"])
    await until(lambda: len(service.redis.keys(f"{service.base}packed:groups:*")) >= 338)
    yield f"400 days of 500 profiles: MiB of {most / 2**20:.0f}", rig.redis.client.info("memory")["used_memory"] / 2**20


EXPERIMENTS = [calls_and_scrapes, commands, ledger_size]
