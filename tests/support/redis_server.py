"""Real Redis servers, started from the stack's own script and configuration."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from .programs import AS_ORDINARY_USER, ROOT, redis_program
from .waiting import free_port, wait_for


def open_client(url):
    return redis.Redis.from_url(url, decode_responses=True, retry=Retry(NoBackoff(), 0), protocol=2)


class RedisServer:
    def __init__(self, role="limits", *options, binary=None):
        self.port = free_port()
        self.url = f"redis://:{secrets.token_hex(16)}@127.0.0.1:{self.port}/0"
        self.folder = Path(tempfile.mkdtemp(prefix="dsm-redis-"))
        self.folder.chmod(0o777)
        for source in (ROOT / "redis").iterdir():
            shutil.copy(source, self.folder)
        (self.folder / "url").write_text(self.url + "\n")
        binary = binary or (redis_program() if os.environ.get("TEST_VALKEY") else None)
        shutil.copy(binary or redis_program(), self.folder / "redis-server")
        libraries = {"LD_LIBRARY_PATH": str(binary.parents[1] / "lib")} if binary else {}
        self._launch = {
            "args": ["sh", "start", f"{role}.conf", "url", "--bind", "127.0.0.1", "--port", str(self.port), *options],
            "env": {"PATH": f"{self.folder}:/usr/bin:/bin", **libraries},
            **({} if binary else AS_ORDINARY_USER),
        }
        self.client = open_client(self.url)
        self.start()

    def start(self):
        self.process = subprocess.Popen(**self._launch, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_for(self._answers)

    def _answers(self):
        assert self.process.poll() is None, "Redis did not start"
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait()

    def nearly_fill(self):
        """To about 87% of a new maxmemory."""
        self.client.setrange("filler", 20_000_000, "x")
        self.client.config_set("maxmemory", int(self.client.info("memory")["used_memory"] / 0.87))

    def freeze(self):
        os.kill(self.process.pid, signal.SIGSTOP)

    def thaw(self):
        os.kill(self.process.pid, signal.SIGCONT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.stop(signal.SIGKILL)
        shutil.rmtree(self.folder)
