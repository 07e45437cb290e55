"""The stack as the README starts it."""

import asyncio
import csv
import json
import re

import httpx

from deepseek_search_mcp.fake import API_KEY
from tests.support.client import sdk_session
from tests.support.nginx import Nginx
from tests.support.waiting import wait_for

from .docker import container, docker, run, unique_name

MARK = "zqmarker"


async def search_and_fetch(url, token):
    async with sdk_session(url, "", headers={"Authorization": f"Bearer {token}"}) as session:
        calls = (("search", {"query": MARK}), ("fetch", {"url": f"https://example.com/{MARK}"}))
        return [(await session.call_tool(*call)).content[0].text for call in calls]


def test_every_container_is_healthy_non_root_and_read_only_and_one_port_is_published(stack):
    assert stack.health() == [("app", "healthy"), ("nginx", "healthy"), ("redis", "healthy")]
    published = []
    for each in stack.containers():
        assert each["HostConfig"]["ReadonlyRootfs"]
        assert "Read-only" in run("docker", "exec", each["Id"], "touch", "/file", check=False).stderr
        users = {line.split()[0] for line in docker("top", each["Id"], "-o", "uid,pid").splitlines()[1:]}
        assert users
        assert "0" not in users
        published += [port for ports in each["NetworkSettings"]["Ports"].values() for port in ports or []]
    assert published == [{"HostIp": "127.0.0.1", "HostPort": str(stack.port)}]


def test_two_profiles_search_and_fetch_and_no_log_holds_a_secret(stack):
    bob = stack.ctl("token", "add", "bob")
    # No pause: a new token works as soon as the command has returned.
    for token in (bob, stack.token):
        assert all("MOCK FIXTURE" in text for text in asyncio.run(search_and_fetch(stack.url, token)))
    assert {(row["profile"], row["tool"]) for row in stack.usage() if row["billed"]} == {
        (profile, tool) for profile in ("alice", "bob") for tool in ("search", "fetch")
    }
    assert "bob" in stack.ctl("token", "list")
    stack.ctl("token", "revoke", "bob")
    assert stack.search(MARK, bob).status_code == 401
    assert httpx.post(f"{stack.url}/{MARK}?{MARK}", trust_env=False).status_code == 404

    logs = stack.compose("logs")
    assert '"tool": "search"' in logs
    assert '"outcome":"bad_token"' in logs
    redis_password = (stack.folder / "secrets/redis_url").read_text().split(":")[2].split("@")[0]
    assert not [secret for secret in (MARK, bob, stack.token, API_KEY, redis_password) if secret in logs]


def test_the_commands_in_the_manual(stack):
    assert "Redis is up" in stack.ctl("doctor")
    assert stack.ctl("doctor", "--quiet") == ""
    before = stack.fake()["billed"]
    stack.ctl("doctor", "--live")
    assert stack.fake()["billed"] == before + 2
    with Nginx.host(stack.port) as nginx:
        stack.ctl("doctor", "--url", nginx.url, env={"MCP_TOKEN": stack.token, "SSL_CERT_FILE": nginx.ca_file})
    assert f"server 127.0.0.1:{stack.port} " in (stack.folder / "local/deepseek-http.conf").read_text()
    assert stack.url in stack.ctl("client-config", "hermes", "--url", stack.url, "--profile", "alice")
    assert stack.ctl("usage", "--days", "30", "--csv").startswith("day,")

    assert "Statement for 2027-01" in stack.ctl("usage", "--month", "2027-01")
    assert stack.ctl("usage", "--month", "2027-01", "--csv").startswith("day,")

    first = stack.ctl(
        "token", "add", "张三", "--expires", "90d", "--monthly-budget", "20", "--note", "Intern, search team"
    )
    stack.ctl("token", "set", "张三", "--monthly-budget", "40")
    assert "Intern, search team" in stack.ctl("token", "list")
    second = stack.ctl("token", "rotate", "张三", "--grace", "3600")
    assert [stack.search("q", token).status_code for token in (first, second)] == [200, 200]
    status = (stack.folder / "secrets/mcp_tokens.json").stat()
    assert (status.st_gid, status.st_mode & 0o777) == (65532, 0o640)


def test_a_month_for_a_large_team_as_the_manual_walks_through_it(stack):
    """Every `ops/ctl` line of that section is run, with the section's own file."""
    section = (stack.folder / "docs/operations.md").read_text().split("\n## A month")[1].split("\n## ")[0]
    (stack.folder / "people.csv").write_text(re.search(r"(?s)```csv\n(.*?)```", section)[1])
    commands = re.findall(r"(?m)^(?:\(umask 077; )?ops/ctl .*", section)
    printed = stack.run("sh", "-ec", "\n".join(commands).replace(" --watch", "")).stdout
    assert all(words in printed for words in ("Members", "Slots: 0 of 8", "Statement for", stack.url))
    tokens = dict(csv.reader(next(stack.folder.glob("tokens-*.csv")).read_text("utf-8-sig").splitlines()))
    assert stack.search("q", tokens["dana"]).headers["x-mcp-outcome"] == "ok"
    assert "\nresearch,1," in stack.ctl("usage", "--by", "group", "--csv")


def test_only_a_command_that_reads_standard_input_gets_it(stack):
    loop = 'printf "p1\\np2\\n" | while read -r name; do ops/ctl token add "$name"; done'
    assert len(stack.run("sh", "-ec", loop).stdout.split()) == 2
    assert stack.ctl("token", "import", "-", stdin=None, input="name\np3\n").startswith("name,token\np3,dsm_")


def test_alerts_and_tavilys_routes_are_turned_on_as_the_manual_says(stack):
    # The fake accepts any POST below /_fake/, so it can stand in for a receiver.
    (stack.folder / "secrets/notify_urls").write_text(f"json://{stack.project}-fake:8000/_fake/totals\n")
    stack.set(MCP_TAVILY_API="true", MCP_USAGE_API="true")
    stack.run("ops/setup")
    stack.run("ops/restart")
    assert "accepted a test message" in stack.ctl("doctor", "--notify")
    assert "served too" in stack.ctl("doctor", "--url", stack.url, env={"MCP_TOKEN": stack.token})
    assert "Profile alice" in stack.ctl("usage", "--url", stack.url, env={"MCP_TOKEN": stack.token})
    found = httpx.post(f"{stack.url}/search", json={"query": MARK, "api_key": stack.token}, trust_env=False)
    assert len(found.json()["results"]) == 5
    assert not [secret for secret in (MARK, stack.token) if secret in stack.compose("logs")]


def test_the_test_profile_passes_against_its_redis(stack):
    try:
        printed = stack.compose("--profile", "test", "run", "--rm", "--build", "test")
    finally:
        stack.compose("--profile", "test", "rm", "--stop", "--force", "test-redis")
    assert " passed in " in printed.splitlines()[-1]


def test_the_cache_and_monitor_profiles(stack):
    stack.set(MCP_CACHE_SECONDS=600, COMPOSE_PROFILES="monitor")
    stack.up()
    assert stack.health() == [(name, "healthy") for name in ("app", "cache", "monitor", "nginx", "redis")]
    billed = stack.fake()["billed"]
    assert [stack.search("twice").status_code for _ in range(2)] == [200, 200]
    assert stack.fake()["billed"] == billed + 1

    scraper = {"Authorization": f"Bearer {(stack.folder / 'secrets/metrics_token').read_text().strip()}"}
    with httpx.Client(base_url=f"http://127.0.0.1:{stack.monitor_port}", trust_env=False) as monitor:
        wait_for(lambda: monitor.get("/readyz").status_code == 200)
        assert [monitor.get(path).status_code for path in ("/metrics", "/deepseek")] == [401, 404]
        assert 'dsm_cache_hits_total{tool="search"} 1.0' in monitor.get("/metrics", headers=scraper).text

    stack.set(MCP_CACHE_SECONDS="")
    stack.up()
    assert stack.containers("cache") == []


def test_a_proxy_in_a_container_reaches_the_stack_and_none_of_its_other_names(stack, build_settings):
    stack.set(COMPOSE_PROFILES="edge")
    stack.up()
    folder = stack.folder / ".state/proxy"
    folder.mkdir()
    upstream = (stack.folder / "nginx/deepseek-http.conf").read_text()
    (folder / "http.conf").write_text(upstream.replace("127.0.0.1:18082", "deepseek-search-mcp:8080"))
    (folder / "nginx.conf").write_text(PROXY)
    mounts = ("--volume", f"{folder}:/proxy:ro", "--volume", f"{stack.folder}/nginx:/conf:ro")
    network = unique_name("network")
    docker("network", "create", network)
    try:
        with container("--network", network, *mounts, build_settings["NGINX_IMAGE"], "sleep", "300") as proxy:
            docker("network", "connect", f"{stack.project}_edge", proxy)
            docker("exec", proxy, "nginx", "-e", "stderr", "-c", "/proxy/nginx.conf")
            ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
            headers = ("--header", f"Authorization: Bearer {stack.token}", "--header", "Content-Type: application/json")
            post = ("wget", "-Y", "off", "-qO-", *headers, "--post-data", ping, "http://127.0.0.1/deepseek")
            assert json.loads(docker("exec", proxy, *post))["result"] == {}
            for name in ("app", "nginx", "redis"):
                (folder / "http.conf").write_text(upstream.replace("127.0.0.1:18082", f"{name}:8080"))
                tested = run("docker", "exec", proxy, "nginx", "-e", "stderr", "-tc", "/proxy/nginx.conf", check=False)
                assert "host not found in upstream" in tested.stderr
    finally:
        docker("network", "rm", network)


PROXY = """
user nginx;
pid /tmp/nginx.pid;
error_log /dev/null;
events {}
http {
    access_log off;
    client_body_temp_path /tmp/b; proxy_temp_path /tmp/p; fastcgi_temp_path /tmp/f; uwsgi_temp_path /tmp/u;
    scgi_temp_path /tmp/s;
    include /proxy/http.conf;
    server { listen 80; include /conf/deepseek-location.conf; }
}
"""
