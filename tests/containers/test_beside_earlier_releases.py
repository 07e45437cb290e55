"""This release beside each earlier one, which is checked out from git and run on the same libraries.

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

from .docker import FIRST_RELEASE, SECOND_RELEASE


def checked_out(release, folder):
    """The environment in which the commands are those of that release."""
    archive = subprocess.check_output(["git", "archive", release, "service"], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return {"PYTHONPATH": str(folder / "service")}


@pytest.mark.anyio
@pytest.mark.parametrize(("release", "version"), [(FIRST_RELEASE, "0.1.0"), (SECOND_RELEASE, "0.2.0")])
async def test_both_share_slots_and_a_budget_and_this_one_reads_all_that_the_earlier_wrote(
    release, version, tmp_path, serve, app, fake, redis_url
):
    shared = {"REDIS_URL": redis_url, "MCP_DAILY_BUDGET": 0.1, "MCP_QUEUE_SECONDS": 60}
    old = serve(**shared, **checked_out(release, tmp_path), MCP_WORKERS=1)
    assert old.events("started")[0]["version"] == version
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


def test_the_first_release_reads_an_expiry_from_the_flag_and_rejects_the_new_fields(service, tmp_path):
    first_release = checked_out(FIRST_RELEASE, tmp_path)
    file = {"MCP_TOKENS_FILE": str(tmp_path / "tokens.json")}
    service.command("token", "add", "dana", "--expires", "90d", "--note", "Intern", **file)
    assert "unknown key (note)" in command_process("token", "list", env=first_release | file).stderr
    service.command("token", "set", "dana", "--note", "none", **file)
    assert "(until " in command_process("token", "list", env=first_release | file).stdout


def test_the_second_release_shares_a_tokens_file_until_a_new_field_is_used(service, tmp_path):
    file = {"MCP_TOKENS_FILE": str(tmp_path / "tokens.json")}
    old = checked_out(SECOND_RELEASE, tmp_path) | file
    flags = (
        "--monthly-budget 5 --expires 90d --tools search --allowed-sites a.example --blocked-sites b.example --note Hi"
    )
    command_process("token", "add", "dana", *flags.split(), env=old)
    as_it_was = command_process("token", "list", env=old).stdout.splitlines()[2].split()
    assert service.command("token", "list", **file).stdout.splitlines()[2].split() == as_it_was
    for change, undoing in (
        ("token pause dana", "token resume dana"),
        ("token set dana --group lab", "token set dana --group none"),
        ("group set lab --daily-budget 1", "group set lab --daily-budget none"),
    ):
        for command, status in (change, 2), (undoing, 0):
            service.command(*command.split(), **file)
            assert command_process("token", "list", env=old).returncode == status
