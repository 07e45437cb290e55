"""Tokens and usage through an upgrade, a stop, and a restore.

The upgrade starts from the last release. UPGRADE_FROM=e7ccd1b starts it from the first.
"""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.support.checkout import copy_of_checkout
from tests.support.programs import ROOT

from .docker import FIRST_RELEASE, SECOND_RELEASE, docker, run, unique_name
from .load import under_load
from .stack import Stack

GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")


EARLIER = os.environ.get("UPGRADE_FROM", SECOND_RELEASE)


def mend_the_first_release(folder, build_settings):
    """It had no settings for its image and port, and two faults that keep it from starting on some machines."""
    for file, old, new in (
        ("compose.yaml", "deepseek-search-mcp:0.1.0", "${APP_IMAGE}"),
        ("compose.yaml", "127.0.0.1:18082", "127.0.0.1:${STACK_PORT}"),
        ("compose.yaml", "mode=1777", "uid=101"),
        ("Dockerfile", "ARG PIP_INDEX_URL", f"ARG PIP_INDEX_URL PIP_TRUSTED_HOST={build_settings['PIP_TRUSTED_HOST']}"),
    ):
        text = (folder / file).read_text()
        assert old in text
        (folder / file).write_text(text.replace(old, new))
    run(*GIT, "commit", "--quiet", "--no-verify", "--all", "--message", "Run beside other stacks", cwd=folder)


@contextlib.contextmanager
def earlier_release(build_settings):
    with tempfile.TemporaryDirectory(prefix="dsm-clone-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        run("git", "clone", "--quiet", "--no-checkout", ROOT, folder)
        run("git", "checkout", "--quiet", EARLIER, cwd=folder)
        if EARLIER == FIRST_RELEASE:
            mend_the_first_release(folder, build_settings)
        with Stack(folder, build_settings) as stack:
            stack.install()
            yield stack


def pull_this_version(stack):
    """As `git pull` does, it leaves the files that have not changed alone."""
    with copy_of_checkout() as source:
        git, index = ("git", "--work-tree", source), {"GIT_INDEX_FILE": str(stack.folder / ".git/next")}
        stack.run(*git, "add", "--all", env=index)
        tree = stack.run(*git, "write-tree", env=index).stdout.strip()
    commit = stack.run(*GIT, "commit-tree", tree, "-p", "HEAD", "-m", "This version").stdout.strip()
    stack.run("git", "merge", "--quiet", "--ff-only", commit)
    stack.override({})


@pytest.fixture(scope="module")
def stack(build_settings):
    with earlier_release(build_settings) as stack:
        stack.bob = stack.ctl("token", "add", "bob", "--daily-budget", "2")
        assert stack.search("before the upgrade", stack.bob).headers["x-mcp-outcome"] == "ok"
        stack.bobs_usage = [row for row in stack.usage() if row["profile"] == "bob"]
        stack.previous = stack.run("git", "rev-parse", "--short", "HEAD").stdout.strip()
        pull_this_version(stack)
        with under_load(stack) as stack.load:
            stack.upgrade = stack.run("ops/upgrade", "--no-pull")
        yield stack


def assert_bob_is_kept(stack):
    """A blank query is refused after the token is accepted, and costs nothing."""
    (before,) = stack.bobs_usage
    (row,) = [row for row in stack.usage() if row["profile"] == "bob"]
    assert (row["billed"], row["cost"]) == (1, before["cost"])
    assert stack.search("", stack.bob).headers["x-mcp-outcome"] == "bad_argument"


def test_an_upgrade_under_load_fails_no_accepted_call_and_loses_no_usage(stack):
    said, load = stack.upgrade.stderr, stack.load
    # From the first release, Redis is replaced too, and its app lacks the name that the new nginx looks up.
    never_sent = {"redis_down", "app_down"} if EARLIER == FIRST_RELEASE else set()
    assert set(load.outcomes) <= {"ok", "no_connection", *never_sent}
    assert load.outcomes.count("ok") == load.billed == load.ledger["billed"]
    print(f"Connections were refused for {max(load.refused_at, default=0) - min(load.refused_at, default=0):.1f} s.")
    assert "Replacing nginx, which has changed. This is a short outage" in said
    assert f"git checkout {stack.previous} &&" in said
    assert "Balance: CNY" in stack.upgrade.stdout  # doctor ran
    assert_bob_is_kept(stack)


def test_a_later_upgrade_fails_no_call(stack):
    (stack.folder / "service/deepseek_search_mcp/added.py").write_text("")
    with under_load(stack) as load:
        assert "outage" not in stack.run("ops/upgrade", "--no-pull").stderr
    assert set(load.outcomes) == {"ok"}
    stack.compose("exec", "app", "python", "-c", "import deepseek_search_mcp.added")


def test_an_upgrade_that_cannot_pull_replaces_nothing(stack):
    before = [each["Id"] for each in stack.containers()]
    done = stack.run("ops/upgrade", check=False, env={"NGINX_IMAGE": f"127.0.0.1:{stack.port}/{unique_name('none')}"})
    assert done.returncode == 2
    assert "ops/upgrade --no-pull" in done.stderr
    assert [each["Id"] for each in stack.containers()] == before


def test_down_then_up(stack):
    stack.down()
    stack.up()
    assert_bob_is_kept(stack)


def test_a_backup_restored_into_an_empty_volume(stack):
    backup, usage = stack.run("ops/backup").stdout.strip(), stack.usage()
    assert (stack.folder / backup).stat().st_mode & 0o077 == 0
    stack.down("--volumes")
    assert not docker("volume", "ls", "--quiet", "--filter", f"name={stack.project}")
    shutil.rmtree(stack.folder / "secrets")
    stack.run("ops/restore", backup)
    assert stack.usage() == usage
    stack.up()
    assert_bob_is_kept(stack)


def test_a_restore_first_backs_up_what_it_replaces(stack):
    backup = stack.run("ops/backup").stdout.strip()
    stack.search("after the backup")
    latest = stack.usage()
    stack.run("ops/restore", backup)
    assert stack.usage() != latest
    (replaced,) = (stack.folder / "backups").glob("*-before-restore")
    stack.run("ops/restore", replaced)
    assert stack.usage() == latest


def test_the_way_back_that_the_upgrade_printed(stack):
    (command,) = [line.split(":", 1)[1] for line in stack.upgrade.stderr.splitlines() if line.startswith("To go back:")]
    override = stack.folder / "compose.override.yaml"
    if EARLIER == FIRST_RELEASE:  # It has no standby.
        override.write_text(override.read_text().replace("standby:", "outside:"))
    stack.run("sh", "-c", command)
    stack.up()
    assert_bob_is_kept(stack)
