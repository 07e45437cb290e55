"""ops/setup."""

import json
import os
import pty
import shutil
import subprocess

import pytest
from dotenv import dotenv_values

from deepseek_search_mcp.auth.credentials import check_all
from deepseek_search_mcp.auth.profiles import digest
from tests.support.service import profiles

from .docker import environment, unique_name

OPERATOR = 1234 if os.getuid() == 0 else os.getuid()
GROUP = 65532
FILES = {
    "DEEPSEEK_API_KEY": "deepseek_api_key",
    "MCP_TOKENS": "mcp_tokens.json",
    "REDIS_URL": "redis_url",
    "MCP_CACHE_REDIS_URL": "cache_redis_url",
    "MCP_METRICS_TOKEN": "metrics_token",
}


@pytest.fixture
def host(checkout, build_settings):
    """The options for running a script there."""
    own = {"SUDO_UID": str(OPERATOR), "COMPOSE_PROJECT_NAME": unique_name("setup"), "APP_IMAGE": unique_name("app")}
    return {"cwd": checkout, "env": environment() | build_settings | own}


def run(host, *command, **env):
    options = host | {"env": host["env"] | env}
    return subprocess.run(command, **options, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def loaded(checkout):
    files = {f"{name}_FILE": str(checkout / "secrets" / file) for name, file in FILES.items()}
    lines = {
        name: value.replace("/secrets/", f"{checkout}/secrets/")
        for name, value in dotenv_values(checkout / ".env").items()
    }
    settings, credentials, faults = check_all(lines | files)
    assert faults == []
    return settings, credentials


def assert_private(checkout):
    for path in (checkout / "secrets", *(checkout / "secrets").iterdir()):
        status = path.stat()
        assert (status.st_uid, status.st_gid) == (OPERATOR, GROUP)
        assert status.st_mode & 0o7777 == (0o2750 if path.is_dir() else 0o640)


def contents(checkout):
    return {path: path.read_bytes() for path in (checkout / ".env", *(checkout / "secrets").iterdir())}


def test_unattended_setup(host, checkout):
    done = run(host, "ops/setup", DEEPSEEK_API_KEY="sk-zq", PUBLIC_HOST="https://MCP.example:8443/deepseek")
    assert done.returncode == 0, done.stderr
    settings, credentials = loaded(checkout)
    assert credentials.registry.identify(digest(done.stdout.strip())).name == "me"
    assert (credentials.api_key, settings.read_timeout, settings.daily_budget) == ("sk-zq", 33, None)
    assert all(map(settings.allowed_hosts.admit, ("mcp.example:8443", "127.0.0.1:18082")))
    assert (settings.lenient_arguments, settings.handshakes_per_minute, settings.loop_alert_calls) == (True, 600, 300)
    assert "CNY 864 a day" in done.stderr
    assert "zq" not in done.stderr + (checkout / ".env").read_text()
    assert_private(checkout)

    (checkout / ".env").write_text((checkout / ".env").read_text().replace("MCP_LENIENT_ARGUMENTS=true", ""))
    before = contents(checkout)
    again = run(host, "ops/setup", DEEPSEEK_API_KEY="sk-other", MCP_DAILY_BUDGET="5")
    assert (again.returncode, again.stdout, contents(checkout)) == (0, "", before)
    assert run(host, "ops/ctl", "serve").returncode == 2


def test_setup_adopts_what_exists(host, checkout):
    (checkout / "secrets").mkdir()
    (checkout / "secrets/deepseek_api_key").write_text("sk-mine\r\n")
    (checkout / "secrets/mcp_tokens.json").write_text(json.dumps(profiles("alice")))
    (checkout / ".env").write_text(f'REDIS_IMAGE="{host["env"].pop("REDIS_IMAGE")}"\r\nMCP_DAILY_BUDGET=7')
    done = run(host, "ops/setup")
    settings, credentials = loaded(checkout)
    assert (done.stdout, settings.daily_budget, credentials.api_key) == ("", 7, "sk-mine")
    assert list(credentials.registry.profiles) == ["alice"]
    assert done.returncode == 0, done.stderr
    assert_private(checkout)


@pytest.mark.parametrize(
    "answers",
    [{}, {"DEEPSEEK_API_KEY": "sk-a", "MCP_DAILY_BUDGET": "2,5"}, {"DEEPSEEK_API_KEY": "k", "PUBLIC_HOST": "$(x)"}],
)
def test_a_missing_or_bad_answer_writes_nothing(host, checkout, answers):
    done = run(host, "ops/setup", **answers)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert not (checkout / "secrets").exists()


def test_setup_at_a_terminal_hides_the_key_and_asks_again_after_a_slip(host, checkout):
    keyboard, terminal = pty.openpty()
    screen = b""
    with subprocess.Popen(["ops/setup"], **host, stdin=terminal, stdout=terminal, stderr=terminal) as process:
        steps = [("key", "sk-zq"), ("host", " mcp.example "), ("budget", "¥20"), ("budget", "20"), ("profile", "ann")]
        for prompt, typed in [*steps, ("Monthly", "300"), ("each person", "15"), ("alerts", "json://127.0.0.1/hook")]:
            shown = b""
            while not (prompt.encode() in shown and shown.endswith(b"): ")):
                shown += os.read(keyboard, 1000)
            screen += shown
            os.write(keyboard, f"{typed}\n".encode())
        assert process.wait(30) == 0
    os.close(keyboard)
    os.close(terminal)
    settings, credentials = loaded(checkout)
    assert (credentials.api_key, settings.daily_budget, list(credentials.registry.profiles)) == ("sk-zq", 20, ["ann"])
    assert (settings.monthly_budget, settings.notify_urls.get_secret_value()) == (300, "json://127.0.0.1/hook")
    assert (settings.profile_monthly_budget, settings.public_url) == (15, "https://mcp.example/deepseek")
    assert b"zq" not in screen
    assert b"mcp.example" in screen


@pytest.mark.parametrize(
    ("answers", "fix"),
    [
        ('"compose version"*) echo 2.23.3', "docker-compose-plugin"),
        ('"compose version"*) echo 5.0.1 ;; "buildx version") echo github.com/docker/buildx v0.16.2', "buildx-plugin"),
        ("*no-new-privileges*) false", "Docker from snap"),
    ],
)
def test_a_docker_that_cannot_run_the_stack_is_named_with_its_fix(host, tmp_path, answers, fix):
    """The real Docker, behind a script that changes one or two of its answers."""
    script = f'#!/bin/sh\ncase "$*" in {answers} ;; *) exec {shutil.which("docker")} "$@" ;; esac\n'
    (tmp_path / "docker").write_text(script)
    (tmp_path / "docker").chmod(0o755)
    done = run(host, "ops/setup", DEEPSEEK_API_KEY="sk-a", PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert done.returncode == 2
    assert fix in done.stderr
    assert "Ready" not in done.stderr
