"""compose.yaml as Compose reads it. No container runs here."""

import json
import re
import subprocess

import pytest

from tests.support.checkout import SECRETS, plant_secrets
from tests.support.programs import from_conda
from tests.support.service import clean_environment

LASTING = {"nginx", "app", "redis", "cache"}


@pytest.fixture
def config(checkout):
    def config(dot_env="", *flags):
        (checkout / ".env").write_text(dot_env)
        command = [from_conda("new/bin/docker-compose"), *flags, "config", "--format", "json"]
        return json.loads(subprocess.check_output(command, cwd=checkout, env=clean_environment()))

    return config


def mounted_secrets(service):
    return [
        (re.sub(".*/secrets", "", v["source"]), v.get("read_only"))
        for v in service.get("volumes", [])
        if "/secrets" in v["source"]
    ]


def published(services):
    return [(port["host_ip"], port["published"]) for service in services.values() for port in service.get("ports", [])]


@pytest.mark.parametrize(
    ("profile", "added"),
    [
        ("none", []),
        ("monitor", ["monitor"]),
        ("edge", ["deepseek-search-mcp"]),
        ("tools", ["ctl", "outside", "standby"]),
        ("test", ["test", "test-redis"]),
    ],
)
def test_every_container_of_every_profile_is_hardened(config, profile, added):
    services = config("", "--profile", profile)["services"]
    assert services.keys() == LASTING | set(added)
    for name, service in services.items():
        assert re.fullmatch("[1-9][0-9]*:[1-9][0-9]*", service["user"])
        assert (service["read_only"], service["cap_drop"]) == (True, ["ALL"])
        assert service["security_opt"] == ["no-new-privileges:true"]
        assert not service.keys() & {"privileged", "cap_add", "pid", "devices"}
        assert int(service["mem_limit"]) > 0
        assert service["logging"]["options"].keys() == {"max-size", "max-file"}
        if name in {*LASTING, "monitor", "deepseek-search-mcp"}:
            assert service["restart"] == "unless-stopped"
            assert service["healthcheck"]["test"]


def test_ports_networks_and_secrets(config):
    document = config()
    services = document["services"]
    assert published(services) == [("127.0.0.1", "18082")]
    assert {name: (list(service["networks"]), mounted_secrets(service)) for name, service in services.items()} == {
        "nginx": (["front"], []),
        "app": (["front", "store"], [("", True)]),
        "redis": (["store"], [("/redis_url", True)]),
        "cache": (["store"], [("/cache_redis_url", True)]),
    }
    assert document["networks"]["store"]["internal"]
    assert not any(services[name].get("environment") for name in ("nginx", "redis", "cache"))
    assert services["app"]["stop_grace_period"] == services["nginx"]["stop_grace_period"] == "1m5s"
    assert services["cache"]["scale"] == 0


def test_lines_in_dot_env(config):
    services = config("MCP_CACHE_SECONDS=600\r\n")["services"]
    assert (services["cache"]["scale"], services["app"]["environment"]["MCP_CACHE_SECONDS"]) == (1, "600")
    assert ("127.0.0.1", "18083") in published(config("COMPOSE_PROFILES=monitor")["services"])
    services = config("NGINX_IMAGE=m/n\nREDIS_IMAGE=m/r\nPYTHON_IMAGE=m/p\nPIP_INDEX_URL=https://m.example")["services"]
    assert [services[name]["image"] for name in ("nginx", "redis", "cache")] == ["m/n", "m/r", "m/r"]
    assert services["app"]["build"]["args"] == {
        "PYTHON_IMAGE": "m/p",
        "PIP_INDEX_URL": "https://m.example",
        "PIP_TRUSTED_HOST": "",
    }


def test_secrets_can_enter_neither_git_nor_the_image(checkout):
    plant_secrets(checkout)
    subprocess.run("git init -q && git add -A", shell=True, cwd=checkout, check=True)
    assert not set(subprocess.check_output(["git", "ls-files"], cwd=checkout, text=True).split()) & set(SECRETS)

    # ops/test-stack shows the same with a real builder.
    rules = [line for line in (checkout / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    assert rules[0] == "*"
    assert rules[-3:] == ["**/secrets", "**/.env", "**/.env.*"]
    let_in = {path for rule in rules if rule[0] == "!" for path in checkout.glob(rule[1:])}
    assert not let_in & {checkout / name.split("/")[0] for name in SECRETS[:4]}
