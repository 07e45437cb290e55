"""The drop-in in a host's nginx, the stack's own nginx, and one before the other."""

import asyncio
import contextlib
import http.client
import json
import re
import time

import pytest
from dnslib import RR, A
from dnslib.server import DNSLogger, DNSServer

from deepseek_search_mcp import server
from deepseek_search_mcp.config.settings import NGINX_TIMEOUT
from tests.support.accounts import held_searches
from tests.support.client import Client, message, outcomes, sdk_session, start
from tests.support.nginx import Nginx
from tests.support.programs import ROOT
from tests.support.service import token
from tests.support.waiting import PATIENCE, free_port, until, wait_for

pytestmark = pytest.mark.anyio
MARK = "zqmarker"


def access_log(nginx):
    return [json.loads(line) for line in (nginx.folder / "logs/deepseek.log").read_text().splitlines()]


async def assert_serves(url, tls=True):
    async with sdk_session(url, "alice", verify=tls) as session:
        assert len((await session.list_tools()).tools) == 2
        for tool, arguments in (("search", {"query": "q"}), ("fetch", {"url": "https://example.com/"})):
            assert "MOCK FIXTURE" in (await session.call_tool(tool, arguments)).content[0].text


@pytest.fixture
def docker_dns():
    """Docker's DNS, as far as nginx uses it: `app` is whatever is in the list."""
    addresses = ["127.0.0.1"]

    class Resolver:
        def resolve(self, request, _):
            wait_for(lambda: addresses)  # An empty list holds the answer back.
            reply = request.reply()
            reply.add_answer(*(RR(request.q.qname, rdata=A(address), ttl=600) for address in addresses))
            return reply

    dns = DNSServer(Resolver(), "127.0.0.1", 0, logger=DNSLogger(logf=lambda _: None))
    dns.start_thread()
    yield dns.server.server_address[1], addresses
    dns.stop()
    dns.server.server_close()


async def test_the_drop_in_serves_its_path_and_no_other(serve, redis_url):
    service = serve(REDIS_URL=redis_url, MCP_METRICS_TOKEN="m", MCP_ALLOWED_HOSTS="127.0.0.1:*,mcp.example:8443")
    with Nginx.host(service.port) as nginx:
        client = Client(nginx.url, ssl=nginx.tls)
        for path in ("/deepseek/", "/deepseek/mcp", "/healthz", "/readyz", "/metrics", "/"):
            assert (await client.send("x" * 20000, url=nginx.origin + path)).body == b"the site"
        assert service.events("call") == []
        await assert_serves(nginx.url, nginx.tls)
        plain = Client(nginx.plain_url)
        assert (await plain.ping(headers={"Host": "mcp.example:8443"})).status == 200
        assert (await plain.ping(headers={"Host": "mcp.example"})).outcome == "bad_host"
        assert (await client.ping(headers={"MCP-Protocol-Version": "2026-07-28"})).outcome == "bad_version"
        refused = await client.ping(headers={"Authorization": None})
        assert (refused.status, refused.headers["www-authenticate"], refused.json["error"]["code"]) == (
            401,
            "Bearer",
            -32600,
        )


async def test_nginx_errors_are_json_rpc_and_no_log_holds_a_marker(serve, fake, redis_url):
    service = serve(REDIS_URL=redis_url, DEEPSEEK_READ_TIMEOUT=90, DEEPSEEK_TOTAL_TIMEOUT=90)
    assert "nginx gives up after 60 s" in service.events("warning")[0]["message"]

    async def chunks():
        for _ in range(3):
            yield MARK.encode() * 1000

    with Nginx.host(service.port, read_timeout=3) as nginx:
        client = Client(f"{nginx.url}?{MARK}", ssl=nginx.tls)
        client.headers |= {"Referer": f"https://{MARK}/", "User-Agent": MARK, "X-Request-Id": MARK}
        answers = [
            await client.search(MARK),
            await client.ping(headers={"Authorization": f"Bearer {MARK}"}),
            await client.send(MARK * 3000),
            await client.send(chunks()),
            await client.send(message("tools/call", name="search", arguments={"query": f"{MARK} mock-hold"})),
        ]
        assert fake.ask("release")["requests"] == 2
        service.close()
        answers.append(await client.ping())
        expected = [
            (200, "ok"),
            (401, "bad_token"),
            *[(413, "body_too_large")] * 2,
            (504, "app_timeout"),
            (502, "app_down"),
        ]
        assert [(answer.status, answer.outcome) for answer in answers] == expected
        for answer in answers[1:]:
            assert answer.headers["content-type"] == "application/json"
            assert (answer.json["jsonrpc"], type(answer.json["error"]["code"])) == ("2.0", int)
        for answer in (answers[2], *answers[4:]):  # the replies that nginx made
            assert answer.headers["access-control-allow-origin"] == "*"
            assert "X-MCP-Outcome" in answer.headers["access-control-expose-headers"]
        lines = await until(lambda: len(access_log(nginx)) == 6 and access_log(nginx))
        assert [(line["status"], line["outcome"]) for line in lines] == expected
        assert [line["request_id"] for line in lines] == [answer.headers["x-request-id"] for answer in answers]
        assert MARK not in nginx.logs
        assert token("alice") not in nginx.logs


@pytest.mark.parametrize("has_started", [True, False])
async def test_a_hosts_nginx_before_the_stacks_before_the_app(serve, fake, redis_url, docker_dns, has_started):
    service = serve(REDIS_URL=redis_url, MCP_MAX_CONCURRENCY=1, MCP_QUEUE_SECONDS=20, MCP_SEARXNG_API="true")
    with Nginx.stack(service.port, docker_dns[0]) as stack, Nginx.host(stack.port) as host:
        if has_started:  # Calls then go through the upstream block, once that has an address.
            (stack.folder / "started").touch()
            await until(lambda: service.http.get(stack.url).status_code == 401)
        await assert_serves(host.url, host.tls)
        for path in ("/", "/deepseek/", "/healthz", "/metrics"):
            assert service.http.get(f"{stack.origin}{path}?{MARK}").status_code == 404

        (stack.folder / "use-standby").touch()  # This DNS gives the standby the app's address.
        for path in ("", "/search"):
            assert (await Client(stack.url + path).ping()).outcome == ("not_found" if path else "ok")
        assert (await Client(f"{stack.url}/searxng?q={MARK}&pageno=2").send(method="GET")).json["query"] == MARK
        (stack.folder / "use-standby").unlink()

        service.url = host.plain_url
        calls = held_searches(service, 3)
        await until(lambda: service.waiting() == 2 and fake.ask()["held"])
        for call in calls:
            call.cancel()
        await until(lambda: service.log.count("hung_up") == 2)

        (call,) = held_searches(service, 1)
        await until(service.waiting)
        fake.ask("release")
        await until(lambda: fake.ask()["requests"] == 4)
        for worker in service.workers:
            worker.kill()
        await asyncio.gather(call, return_exceptions=True)
        assert "app_down" in str(call.exception())
        assert fake.ask()["requests"] == 4  # neither nginx tried again
        assert access_log(stack)[0].keys() == access_log(host)[0].keys()
        assert MARK not in stack.logs


async def test_two_replicas_behind_the_drop_in_restart_in_turn_and_no_call_is_sent_twice(serve, fake, redis_url):
    shared = {"REDIS_URL": redis_url, "MCP_REDIS_PREFIX": f"test-{free_port()}"}
    replicas = [serve(**shared), serve(**shared)]
    with Nginx.host(*(replica.port for replica in replicas)) as nginx:
        client = Client(nginx.plain_url)
        for index in (0, 1):
            replicas[index].close()
            assert [(await client.search()).outcome for _ in range(6)] == ["ok"] * 6
            replicas[index] = serve(**shared, MCP_BIND=f"127.0.0.1:{replicas[index].port}")

        search = message("tools/call", name="search", arguments={"query": "mock-hold"})
        held = start(client.send(search), client.send(search))
        await until(lambda: fake.ask()["held"] == 2)  # one on each replica
        for worker in replicas[0].workers:
            worker.kill()
        await asyncio.wait(held, return_when=asyncio.FIRST_COMPLETED)
        fake.ask("release")
        assert outcomes(await asyncio.gather(*held)) == {"ok": 1, "app_down": 1}
        assert fake.ask()["requests"] == 14


def test_every_route_is_an_exact_match_and_one_location_reaches_the_app():
    text = "".join((ROOT / "nginx" / name).read_text() for name in ("deepseek-location.conf", "stack-standby.conf"))
    public = re.findall(r"(?m)^location ([^@\s]\S*) \S+ \{\n(?!    internal;)(.*)\n", text)
    assert len(public) > 2
    assert set(public) == {("=", public[0][1])}
    assert text.count("proxy_read_timeout") == 1


async def test_tavilys_routes_through_nginx_and_its_errors_in_tavilys_form(app):
    service = app(MCP_TAVILY_API="true")
    with Nginx.host(service.port) as nginx:
        client, anonymous = Client(nginx.plain_url), {"Authorization": None}
        for route in ("search", "extract"):
            body = {"query": MARK, "urls": f"https://example.com/{MARK}", "api_key": token("alice")}
            assert (await client.send(body, anonymous, url=f"{client.url}/{route}?{MARK}")).json["results"]
        assert "served too" in service.command("doctor", "--url", client.url, MCP_TOKEN=token("alice")).stdout
        too_large = await client.send(MARK * 3000, url=f"{client.url}/extract?{MARK}")
        service.close()
        down = await client.send(body, url=f"{client.url}/search?{MARK}")
        assert [(each.status, each.outcome, list(each.json["detail"])) for each in (too_large, down)] == [
            (413, "body_too_large", ["error"]),
            (502, "app_down", ["error"]),
        ]
        assert down.headers["content-type"] == "application/json"
        assert not [secret for secret in (MARK, token("alice")) if secret in nginx.logs + service.log]


async def test_the_stacks_nginx_follows_the_app_as_it_is_scaled_and_replaced(app, docker_dns):
    dns_port, addresses = docker_dns
    port = free_port()
    apps = {address: app(MCP_BIND=f"{address}:{port}") for address in ("127.0.0.2", "127.0.0.3")}

    async def until_served_by(*wanted):
        addresses[:] = wanted
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            ids = [(await Client(stack.url).send(None, method="GET")).headers["x-request-id"] for _ in range(6)]
            servers = {next((address for address, app in apps.items() if id_ in app.log), None) for id_ in ids}
            if servers == set(wanted):
                return True
            await asyncio.sleep(0.2)
        return False

    addresses[:] = ["127.0.0.2"]
    with Nginx.stack(port, dns_port) as stack:
        (stack.folder / "started").touch()  # as the container's first health check does
        assert await until_served_by("127.0.0.2")
        assert await until_served_by("127.0.0.2", "127.0.0.3")
        assert await until_served_by("127.0.0.3")


async def test_a_call_that_arrives_before_a_new_nginx_knows_the_apps_address_is_served(app, docker_dns):
    dns_port, addresses = docker_dns
    service = app()
    addresses.clear()
    with Nginx.stack(service.port, dns_port) as stack:
        call = http.client.HTTPConnection("127.0.0.1", stack.port)
        call.request("POST", "/deepseek", json.dumps(message("ping")), Client(stack.url).headers)
        assert (await Client(stack.origin).ping()).outcome == "not_found"  # So nginx has read the earlier call too.
        addresses.append("127.0.0.1")
        with contextlib.closing(call):
            assert call.getresponse().headers["x-mcp-outcome"] == "ok"


async def test_the_monitor_port_has_the_probes_and_no_mcp(serve, docker_dns):
    service = serve(MCP_METRICS_TOKEN="scraper")
    with Nginx.stack(service.port, docker_dns[0], "monitor.conf") as monitor:

        def status(path):
            return service.http.get(monitor.origin + path, headers={"Authorization": "Bearer scraper"}).status_code

        await until(lambda: status("/healthz") == 200)
        assert [status(path) for path in ("/readyz", "/metrics", "/deepseek")] == [200, 200, 404]


def test_nginx_waits_as_long_as_the_app_assumes():
    assert f"proxy_read_timeout {NGINX_TIMEOUT}s;" in (ROOT / "nginx/deepseek-location.conf").read_text()


def test_each_hop_keeps_a_connection_longer_than_its_caller():
    text = "".join((ROOT / "nginx" / name).read_text() for name in ("deepseek-http.conf", "stack-http.conf"))
    host_calls, stack_keeps, stack_calls = map(int, re.findall(r"keepalive_timeout (\d+)s;", text))
    assert host_calls < stack_keeps
    assert max(host_calls, stack_calls) < server.KEEPALIVE_SECONDS
