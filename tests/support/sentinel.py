"""A primary, a replica and a Sentinel, each with a password."""

import contextlib
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import redis

from .programs import redis_program
from .redis_server import RedisServer, open_client
from .waiting import free_port, listening, wait_for


class SentinelGroup(contextlib.ExitStack):
    def __enter__(self):
        self.primary = self.enter_context(RedisServer("limits", "--repl-diskless-sync-delay", "0"))
        self.replica = self.enter_context(RedisServer())
        password, port = urlsplit(self.primary.url).password, free_port()
        self.replica.client.config_set("requirepass", password, "masterauth", password)
        self.replica.client.close()
        self.replica.client = open_client(f"redis://:{password}@127.0.0.1:{self.replica.port}/0")
        self.replica.client.replicaof("127.0.0.1", self.primary.port)
        wait_for(lambda: self.replica.client.info("replication")["master_link_status"] == "up")

        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        (folder / "sentinel.conf").write_text(
            f"bind 127.0.0.1\nport {port}\nrequirepass sentinel@secret\n"
            f"sentinel monitor limits 127.0.0.1 {self.primary.port} 1\nsentinel auth-pass limits {password}\n"
            "sentinel down-after-milliseconds limits 1000\n"
        )
        command = [redis_program(), "sentinel.conf", "--sentinel"]
        process = self.enter_context(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL))
        self.callback(process.kill)
        wait_for(lambda: listening(port))
        self.sentinel = self.enter_context(open_client(f"redis://:sentinel%40secret@127.0.0.1:{port}"))
        wait_for(
            lambda: any(each.get("master-link-status") == "ok" for each in self.sentinel.sentinel_slaves("limits"))
        )
        # Nothing listens at the first address.
        hosts = f"127.0.0.1:{free_port()},127.0.0.1:{port}"
        self.url = f"redis+sentinel://:{password}@{hosts}/limits/0?sentinel_password=sentinel%40secret"
        return self

    def is_promoted(self):
        with contextlib.suppress(redis.ConnectionError):  # A promotion closes all connections.
            return self.replica.client.info("replication")["role"] == "master"

    def start_failover(self):
        try:
            return self.sentinel.execute_command("SENTINEL", "FAILOVER", "limits")
        except redis.ResponseError:  # It does not trust the replica yet.
            return False
