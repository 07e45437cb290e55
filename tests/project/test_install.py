"""The ways to install and run it."""

import os
import re
import signal
import site
import subprocess
import sys

import pytest
import yaml

from tests.support.client import Client
from tests.support.service import clean_environment
from tests.support.waiting import free_port


def venv_with_our_dependencies(folder):
    """A new environment that borrows the installed libraries, but not the project, so that nothing is downloaded."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_selftest_passes_where_it_is_installed(checkout, tmp_path, source):
    venv_with_our_dependencies(tmp_path / "venv")
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=checkout, check=True)
        (package,) = checkout.glob("dist/*.whl")
    else:
        commit = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm t"
        subprocess.run(commit, shell=True, cwd=checkout, check=True)
        package = f"git+file://{checkout}"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    subprocess.run([tmp_path / "venv/bin/python", "-m", "pip", "install", "-q", *offline, package], check=True)
    assert len(list(tmp_path.glob("venv/**/*.lua"))) == len(list(checkout.glob("service/**/*.lua"))) > 0

    hostile = {"REDIS_URL": f"redis://127.0.0.1:{free_port()}", "MCP_DAILY_BUDGET": "0"}
    hostile["MCP_TAVILY_API"], checks = ("true", 17) if source == "wheel" else ("", 14)
    command = [tmp_path / "venv/bin/deepseek-search-mcp", "selftest"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | hostile, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, f"{checks} passed, 0 failed"), (
        done.stdout + done.stderr
    )


@pytest.mark.anyio
async def test_ops_run_prints_snippets_that_work(checkout, fake):
    venv_with_our_dependencies(checkout / ".venv")
    env = clean_environment() | {"MCP_BIND": f"127.0.0.1:{free_port()}"}
    refused = subprocess.run(["ops/run"], cwd=checkout, env=env, capture_output=True, text=True)
    assert (refused.returncode, "ops/run --demo" in refused.stderr) == (2, True)

    for flags, settings, real_calls in ((["--demo"], {}, 0), ([], fake.settings, 2)):
        options = {"cwd": checkout, "env": env | settings, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["ops/run", *flags], **options) as process:
            try:
                printed = ""
                while "Ctrl-C" not in printed:
                    printed += process.stdout.readline() or pytest.fail(printed)
                assert "MOCK FIXTURE" in subprocess.check_output(
                    re.search("^curl .*", printed, re.M)[0], shell=True, text=True
                )
                hermes = yaml.safe_load(re.search("^mcp_servers:.*}", printed, re.M | re.S)[0])["mcp_servers"][
                    "deepseek"
                ]
                client = Client(hermes["url"], secret=hermes["headers"]["Authorization"].split()[1])
                assert (await client.fetch()).outcome == "ok"
                added = subprocess.check_output(["ops/run", "token", "add", f"bob{real_calls}"], cwd=checkout, env=env)
                assert (await Client(hermes["url"], secret=added.decode().strip()).ping()).status == 200
            finally:
                process.send_signal(signal.SIGINT)
                assert process.wait(30) == 0
        assert fake.ask()["requests"] == real_calls
    assert not (checkout / "secrets").exists()
    assert {path.stat().st_mode & 0o077 for path in (checkout / ".state").iterdir()} == {0}


@pytest.mark.parametrize(
    ("python", "advice"), [("exit 1", "Python 3.11 or later is needed"), ('[ "$1" = -c ]', "install python3-venv")]
)
def test_a_python_that_will_not_do_gets_a_clear_message(checkout, python, advice):
    (checkout / "python").write_text(f"#!/bin/sh\n{python}\n")
    (checkout / "python").chmod(0o755)
    env = os.environ | {"PYTHON": "./python"}
    done = subprocess.run(["ops/run", "--demo"], cwd=checkout, env=env, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert advice in done.stderr
