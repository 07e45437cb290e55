"""This release beside the first one, which is checked out from git and run on the same libraries.

These need no container. They are here because, like the upgrade test, they need the git history.
"""

import asyncio
import json
import subprocess

import pytest

from tests.support.accounts import finish, held_searches
from tests.support.client import Client, outcomes
from tests.support.programs import ROOT
from tests.support.service import command_process
from tests.support.waiting import until

from .docker import FIRST_RELEASE


@pytest.fixture
def first_release(tmp_path):
    """The environment in which the commands are those of the first release."""
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE, "service"], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", tmp_path], input=archive, check=True)
    return {"PYTHONPATH": str(tmp_path / "service")}


@pytest.mark.anyio
async def test_both_share_slots_and_a_budget_and_this_one_reads_all_that_the_first_wrote(
    first_release, serve, app, fake, redis_url
):
    shared = {"REDIS_URL": redis_url, "MCP_DAILY_BUDGET": 0.1, "MCP_QUEUE_SECONDS": 60}
    old = serve(**shared, **first_release, MCP_WORKERS=1)
    assert old.events("started")[0]["version"] == "0.1.0"
    dana = command_process("token", "add", "dana", "--daily-budget", "2.5", env=old.env).stdout.strip()
    shared |= {name: old.env[name] for name in ("MCP_REDIS_PREFIX", "MCP_TOKENS_FILE")}
    new = app(**shared)
    assert (await Client(new.url, secret=dana).search()).outcome == "ok"

    calls = held_searches(old, 15) + held_searches(new, 15, "bob")
    await until(lambda: fake.ask()["held"] == 8 and new.waiting() == 22)
    assert outcomes(await finish(fake, calls)) == {"ok": 19, "service_budget": 11}
    assert fake.ask()["peak"] == 8
    as_the_first_reads = await asyncio.to_thread(command_process, "usage", "--json", "--days", "2", env=old.env)
    assert new.usage() == json.loads(as_the_first_reads.stdout)["rows"]

    monthly = app(**shared | {"MCP_DAILY_BUDGET": "", "MCP_MONTHLY_BUDGET": 0.105})
    assert [(await Client(monthly.url).search()).outcome for _ in range(2)] == ["ok", "service_budget"]


def test_the_first_release_reads_an_expiry_from_the_flag_and_rejects_the_new_fields(first_release, service, tmp_path):
    file = {"MCP_TOKENS_FILE": str(tmp_path / "tokens.json")}
    service.command("token", "add", "dana", "--expires", "90d", "--note", "Intern", **file)
    assert "unknown key (note)" in command_process("token", "list", env=first_release | file).stderr
    service.command("token", "set", "dana", "--note", "none", **file)
    assert "(until " in command_process("token", "list", env=first_release | file).stdout
