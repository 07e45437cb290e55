"""A clone with a compose project, ports, image and secrets of its own.

The app keeps its real address for DeepSeek. On the project's network, that name is the fake's, and the app trusts a
certificate authority that is made for the test.
"""

import json
import shutil
from collections import Counter
from pathlib import Path

import httpx
import trustme
import yaml

from deepseek_search_mcp.fake import API_KEY
from tests.support.service import NEAR_NOON
from tests.support.waiting import free_port, wait_for

from .docker import docker, run, unique_name


class Stack:
    def __init__(self, folder, build_settings, **settings):
        self.folder, self.project = folder, unique_name("stack")
        self.port, self.monitor_port, self._fake_port = free_port(), free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}/deepseek"
        self.image = f"{self.project}-app"
        self.set(
            **build_settings,
            COMPOSE_PROJECT_NAME=self.project,
            APP_IMAGE=self.image,
            STACK_PORT=self.port,
            MONITOR_PORT=self.monitor_port,
            MCP_TIMEZONE=NEAR_NOON,
            MCP_REQUESTS_PER_MINUTE=100000,
            MCP_LOG="calls",
            **settings,
        )
        self._write_certificates()
        self.override({})

    def set(self, **settings):
        """Changes lines in .env."""
        path = self.folder / ".env"
        lines = path.read_text().splitlines() if path.exists() else []
        kept = [line for line in lines if line.split("=")[0] not in settings]
        path.write_text("".join(f"{line}\n" for line in [*kept, *(f"{k}={v}" for k, v in settings.items())]))

    def override(self, services):
        trusting = {"environment": {"SSL_CERT_FILE": "/fake/ca.pem"}, "volumes": ["./.state/fake:/fake:ro"]}
        merged = {name: trusting | changes for name, changes in ({"app": {}, "ctl": {}} | services).items()}
        if "standby:" in (self.folder / "compose.yaml").read_text():
            merged["standby"] = trusting
        (self.folder / "compose.override.yaml").write_text(yaml.safe_dump({"services": merged}))

    def _write_certificates(self):
        folder, authority = self.folder / ".state/fake", trustme.CA()
        folder.mkdir(parents=True, exist_ok=True)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        authority.issue_cert("api.deepseek.com").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        shutil.copy(Path(__file__).with_name("fake_over_tls.py"), folder)

    def run(self, *command, **options):
        return run(*command, cwd=self.folder, **options)

    def compose(self, *arguments, **options):
        return self.run("docker", "compose", *arguments, **options).stdout.strip()

    def ctl(self, *arguments, **options):
        return self.run("ops/ctl", *arguments, **options).stdout.strip()

    def install(self):
        """What the README says to do."""
        answers = {"DEEPSEEK_API_KEY": API_KEY, "MCP_DAILY_BUDGET": "500", "FIRST_PROFILE": "alice"}
        self.token = self.run("ops/setup", env=answers).stdout.strip()
        self.up("--build")

    def up(self, *flags):
        self.compose("up", "--detach", "--wait", *flags)
        self.start_fake()
        wait_for(lambda: self.search(unique_name("query")).headers["x-mcp-outcome"] == "ok")

    def down(self, *flags):
        docker("rm", "--force", f"{self.project}-fake", check=False)
        self.compose("--profile", "*", "down", "--timeout", "5", *flags)

    def start_fake(self):
        """It is outside the compose project, so that the scripts under test leave it running."""
        if not docker("ps", "--quiet", "--filter", f"name={self.project}-fake"):
            docker(
                *("run", "--detach", "--init", "--name", f"{self.project}-fake", "--no-healthcheck", "--user", "0"),
                *("--network", f"{self.project}_front", "--network-alias", "api.deepseek.com"),
                *("--publish", f"127.0.0.1:{self._fake_port}:8000", "--volume", f"{self.folder}/.state/fake:/fake:ro"),
                *("--entrypoint", "python", self.image, "/fake/fake_over_tls.py"),
            )
            wait_for(self._fake_answers)

    def _fake_answers(self):
        try:
            return self.fake()
        except httpx.TransportError:
            return False

    def fake(self, action="totals"):
        return httpx.post(f"http://127.0.0.1:{self._fake_port}/_fake/{action}", trust_env=False).json()

    def search(self, query, token=None, http=None):
        params = {"name": "search", "arguments": {"query": query, "count": 1}}
        request = {
            "json": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
            "headers": {"Authorization": f"Bearer {token or self.token}"},
            "timeout": 70,
        }
        return http.post(self.url, **request) if http else httpx.post(self.url, trust_env=False, **request)

    def get(self, path, http=None, **parameters):
        request = {"params": parameters, "headers": {"Authorization": f"Bearer {self.token}"}, "timeout": 70}
        return http.get(self.url + path, **request) if http else httpx.get(self.url + path, trust_env=False, **request)

    def usage(self):
        return json.loads(self.ctl("usage", "--json", "--days", "2"))["rows"]

    def ledger(self):
        totals = Counter()
        for row in self.usage():
            totals.update({name: row[name] for name in ("billed", "unknown", "free", "cached")})
        return totals

    def containers(self, *services):
        """What `docker inspect` says of the running containers."""
        ids = self.compose("ps", "--quiet", *services).split()
        return json.loads(docker("inspect", *ids)) if ids else []

    def health(self):
        """The services' names and states, sorted."""
        return sorted(
            (each["Config"]["Labels"]["com.docker.compose.service"], each["State"]["Health"]["Status"])
            for each in self.containers()
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.down("--volumes")
        # The label also finds the images that a later build left without a name.
        built = docker("image", "ls", "--quiet", "--filter", f"label=com.docker.compose.project={self.project}")
        docker("image", "rm", self.image, f"{self.project}-test", *built.split(), check=False)
