"""The real server and the real commands."""

import contextlib
import json
import os
import secrets
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import httpx
import psutil
from typer.testing import CliRunner

from deepseek_search_mcp.cli import main as cli

from .redis_server import open_client
from .waiting import free_port, listening, wait_for

COMMAND = [sys.executable, "-m", "deepseek_search_mcp"]
NEAR_NOON = f"Etc/GMT{time.gmtime().tm_hour - 12:+d}"  # so that no budget renews during a test


def token(name):
    return f"{name}-token-".ljust(40, "0")


def profiles(*names, **limited):
    """profiles("alice", bob={"daily_budget": 1})"""
    return {name: token(name) for name in names} | {
        name: {"tokens": [token(name)], **limits} for name, limits in limited.items()
    }


def clean_environment():
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("MCP_", "DEEPSEEK_", "REDIS_")) and not name.lower().endswith("_proxy")
    }


def command_process(*arguments, env=None):
    options = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL, "timeout": 90}
    return subprocess.run([*COMMAND, *arguments], env=clean_environment() | (env or {}), **options)


def command(*arguments, env=None):
    """Runs a command in this process. It gets a thread, because the test may already have an event loop."""
    with mock.patch.dict(os.environ, clean_environment() | (env or {}), clear=True), ThreadPoolExecutor(1) as thread:
        options = {"prog_name": "deepseek-search-mcp", "catch_exceptions": False}
        result = thread.submit(CliRunner().invoke, cli.app, arguments, **options).result()
    return subprocess.CompletedProcess(arguments, result.exit_code, result.stdout, result.stderr)


class Service:
    """`settings` are environment variables. It has a tokens file, a port and a Redis prefix of its own."""

    def __init__(self, folder, fake, tokens=None, flags=(), **settings):
        self.folder = folder / secrets.token_hex(4)
        self.folder.mkdir()
        self.tokens_file = self.folder / "tokens.json"
        self.tokens_file.write_text(json.dumps(tokens or profiles("alice", "bob", "carol")))
        self.tokens_file.chmod(0o600)
        bind = settings.get("MCP_BIND") or f"127.0.0.1:{free_port()}"
        host, self.port = bind.split(":")[0], int(bind.split(":")[1])
        self.origin = f"http://{bind}"
        self.url = f"{self.origin}/deepseek"
        self.env = fake.settings | {
            "MCP_TOKENS_FILE": str(self.tokens_file),
            "MCP_BIND": bind,
            "MCP_REDIS_PREFIX": f"test-{secrets.token_hex(4)}",
            "MCP_REQUESTS_PER_MINUTE": "1000000",
            "MCP_LOG": "calls",
            "MCP_TIMEZONE": NEAR_NOON,
        }
        self.env |= {name: str(value) for name, value in settings.items()}
        self.redis = open_client(url) if (url := self.env.get("REDIS_URL")) and "+sentinel" not in url else None
        self.base = f"{self.env['MCP_REDIS_PREFIX']}:v1:{{limits}}:"
        self.http = httpx.Client(base_url=self.origin, trust_env=False, timeout=60, verify=False)
        self._start(host, flags)
        self.http.get("/healthz", headers={"Connection": "close"})

    def _launch(self, arguments, env):
        with open(self.folder / "log", "w") as log:
            return subprocess.Popen([*COMMAND, *arguments], env=env, stdout=log, stderr=log, start_new_session=True)

    def _start(self, host, flags):
        self.process = self._launch(["serve", *flags], clean_environment() | self.env)
        wait_for(lambda: self.process.poll() is not None or listening(self.port, host))
        assert self.process.poll() is None, self.log

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def events(self, name):
        lines = [json.loads(line) for line in self.log.split("\n")[:-1]]
        return [line for line in lines if line["event"] == name]

    @property
    def workers(self):
        return psutil.Process(self.process.pid).children()

    @contextlib.contextmanager
    def only(self, worker):
        """While the others are stopped, each new connection goes to this worker."""
        others = [other for other in self.workers if other != worker]
        for other in others:
            other.suspend()
        try:
            yield
        finally:
            for other in others:
                other.resume()

    def command(self, *arguments, **env):
        return command(*arguments, env=self.env | env)

    def usage(self, days=2):
        done = self.command("usage", "--json", "--days", str(days))
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["rows"]

    def ledger(self):
        """All days' calls by billing, and their cost in millionths, straight from Redis."""
        totals = Counter()
        for key in self.redis.scan_iter(f"{self.base}usage:*", count=5000):
            for field, value in self.redis.hgetall(key).items():
                totals[field.split()[3] if " " in field else "total"] += int(value)
        assert totals.pop("total", 0) == totals["cost"]
        return +totals

    def slots(self):
        return self.redis.zcard(f"{self.base}slots")

    def waiting(self):
        return sum(self.redis.zcard(key) for key in self.redis.scan_iter(f"{self.base}lane:*", count=5000))

    def close(self):
        self.http.close()
        if self.redis:
            self.redis.close()
        self._stop()

    def _stop(self):
        if self.process.poll() is None:
            for worker in psutil.Process(self.process.pid).children():
                with contextlib.suppress(psutil.NoSuchProcess):
                    worker.resume()
            self.process.terminate()
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
