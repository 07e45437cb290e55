"""Each finding, provoked."""

import json
import os
import pty
import re
import subprocess

import pytest

from deepseek_search_mcp.fake import API_KEY, fixtures
from tests.support.nginx import Nginx
from tests.support.programs import ROOT, from_conda
from tests.support.redis_server import RedisServer
from tests.support.sentinel import SentinelGroup
from tests.support.service import COMMAND, clean_environment, command, profiles, token
from tests.support.waiting import free_port


def doctor(*flags, **env):
    """Returns the faults, and all that was printed."""
    done = command("doctor", *flags, env={name: str(value) for name, value in env.items()})
    assert done.stderr == ""
    assert not re.search(f"{API_KEY[-12:]}|-token-|zq|[0-9a-f]{{32}}", done.stdout)
    faults = [line for line in done.stdout.splitlines() if line.startswith("FAULT")]
    assert done.returncode == bool(faults)
    return faults, done.stdout


def assert_faults(found, *expected):
    assert len(found[0]) == len(expected), found[1]
    assert all(words in line for line, words in zip(found[0], expected, strict=True)), found[1]


@pytest.fixture
def env(fake):
    return fake.settings | {"MCP_TOKENS": json.dumps(profiles("alice"))}


def test_a_healthy_setup_spends_nothing_and_is_quiet(env, fake, own_redis):
    with RedisServer("cache") as cache:
        env |= {"REDIS_URL": own_redis.url, "MCP_CACHE_REDIS_URL": cache.url, "MCP_CACHE_SECONDS": 60}
        faults, output = doctor(**env, MCP_QUEUE_SECONDS=30, MCP_METRICS_TOKEN="short")
        assert doctor("--quiet", **env) == ([], "")
    assert faults == []
    assert all(
        words in output
        for words in ("CNY 42.50", "CNY 864.00 a day", "nginx gives up", "never evicts", "short enough to guess")
    )
    assert fake.ask()["requests"] == 0


def test_settings_and_files(env, tmp_path):
    (file := tmp_path / "tokens").write_text("{zq")
    file.chmod(0o644)
    found = doctor("--live", **env, MCP_TOKENS_FILE=file, MCP_LOG="zq")
    assert_faults(found, "MCP_LOG", "not JSON", "chmod o-rwx", "nothing was sent")
    assert "No Redis" in found[1]


def test_redis(env, own_redis):
    env["REDIS_URL"] = own_redis.url
    assert_faults(doctor(**env | {"REDIS_URL": re.sub(r":\w+@", ":zq@", own_redis.url)}), "refused the password")
    same = {"MCP_CACHE_SECONDS": 60, "MCP_CACHE_REDIS_URL": own_redis.url[:-1] + "1"}
    assert_faults(doctor(**env, **same), "this is the limits' Redis")
    with RedisServer("limits") as cache:
        same["MCP_CACHE_REDIS_URL"] = cache.url
        assert_faults(doctor(**env, **same), "never evicts old entries", "writes results to disk")
    own_redis.client.config_set("appendonly", "no", "maxmemory-policy", "volatile-lru", "maxmemory", 1)
    assert_faults(doctor(**env), "refuses writes", "noeviction")
    own_redis.stop()
    assert_faults(doctor(**env, **same), "REDIS_URL: Redis did not answer", "MCP_CACHE_REDIS_URL: Redis did not")


def test_no_append_only_file_and_a_nearly_full_redis_are_warnings(env, own_redis):
    own_redis.nearly_fill()
    own_redis.client.config_set("appendonly", "no")
    faults, output = doctor(**env, REDIS_URL=own_redis.url)
    assert (faults, "appendonly yes" in output, bool(re.search(r"Redis is [89]\d% full", output))) == ([], True, True)


def test_sentinels_own_login_and_acl(env):
    rules = re.search(r"ACL SETUSER dsm-sentinel (.*)", (ROOT / "docs/redis.md").read_text())[1].split()
    with SentinelGroup() as group:
        assert_faults(doctor(**env, REDIS_URL=group.url.replace("%40secret", "zq")), "Sentinel refused the login")
        assert_faults(doctor(**env, REDIS_URL=group.url.replace("/limits/", "/other/")), "the primary's name")
        url = group.url.replace("sentinel%40secret", "PASSWORD&sentinel_username=dsm-sentinel")
        group.sentinel.execute_command("ACL", "SETUSER", "dsm-sentinel", *rules)
        assert_faults(doctor(**env, REDIS_URL=url))
        assert {entry["reason"] for entry in group.sentinel.acl_log()} == {"auth"}  # That is the wrong password.
        group.sentinel.execute_command("ACL", "SETUSER", "dsm-sentinel", "-@all")
        assert_faults(doctor(**env, REDIS_URL=url), "+sentinel|masters")


def test_a_spent_budget_is_named_but_is_no_fault(env, own_redis):
    tokens = json.dumps(profiles(alice={"daily_budget": 0.004}, bob={"daily_budget": 0.005}))
    faults, output = doctor(**env | {"MCP_TOKENS": tokens}, REDIS_URL=own_redis.url, MCP_DAILY_BUDGET=0)
    assert (faults, re.findall("note +(.*) has spent its daily budget", output)) == (
        [],
        ["The service", "Profile alice"],
    )


def test_an_old_redis(env):
    with RedisServer(binary=from_conda("old/bin/redis-server")) as old:
        assert_faults(doctor(**env, REDIS_URL=old.url), "upgrade to 7.0")


def test_the_account(env, fake):
    assert_faults(doctor(**env | {"DEEPSEEK_API_KEY": "sk-zqzq"}), "refused the key")
    assert_faults(doctor(**env | {"DEEPSEEK_BASE_URL": f"http://127.0.0.1:{free_port()}"}), "could not be reached")
    fake.ask("set", balance="0.00")
    assert_faults(doctor(**env, DEEPSEEK_CURRENCY="USD"), "top it up", "not in USD")


@pytest.mark.parametrize(("body", "finding"), [("{}", "unknown form"), ("<html>", "gave no balance")])
def test_a_balance_in_another_form(env, fake, body, finding):
    fake.ask("set", raw={"balance": body})
    assert_faults(doctor(**env), finding)


def test_live_makes_two_calls_within_the_budget(env, fake, own_redis):
    env |= {"REDIS_URL": own_redis.url, "MCP_DAILY_BUDGET": "0.015"}
    assert_faults(doctor("--live", **env))
    assert [request["tool"] for request in fake.ask("seen")["seen"]] == ["search", "fetch"]
    assert_faults(doctor("--live", **env), "live fetch ended as service_budget")
    assert fake.ask()["billed"] == 3


def test_live_checks_the_escaping(env, fake):
    assert_faults(doctor("--live", **env, DEEPSEEK_UNESCAPE="false"), "still escapes")
    fake.ask("set", script="mock-clean")
    faults, output = doctor("--live", **env)
    assert (faults, "has stopped escaping" in output) == ([], True)
    assert_faults(doctor("--live", **env, DEEPSEEK_UNESCAPE="false"))


def test_live_checks_the_replies(env, fake):
    def live(results, title="Title"):
        fake.ask(
            "set", script="mock-raw=x", raw={"x": json.dumps({"results": results, "title": title, "content": "a\\."})}
        )
        return doctor("--live", **env)

    good = fixtures.hits("q", 6, False, 2.0, False)
    assert_faults(live(None, title="a\\."), "no list of results", "title is missing or escaped")
    assert_faults(live([good[0] | {"authority": "high"}]), "lack authority")
    odd = good[0] | {"rerank_score": 9, "authority": 7, "url": "/x", "date": "2026-01-01", "summary": "a\\."}
    expected = ("more than", "not sorted", "authority", "not HTTP", "with a zone", "no page text", "escaped")
    assert_faults(live([*good, odd]), *expected)


EXTRA = """
location = /moved { return 301 /deepseek; }
location = /gone { return 404; }
location = /bare { proxy_pass http://deepseek_search_mcp/deepseek; proxy_set_header Host $http_host;
                   proxy_set_header Authorization ""; proxy_intercept_errors off; }
location = /hostless { proxy_pass http://deepseek_search_mcp/deepseek; }
location = /mute { return 444; }
"""


def test_a_deployment_from_outside(serve, fake, own_redis):
    service = serve(profiles("alice", bob={"requests_per_minute": 1}), REDIS_URL=own_redis.url, MCP_WORKERS=1)
    with Nginx.host(service.port, extra=EXTRA) as nginx:

        def check(url, *expected, **env):
            env = {"MCP_TOKEN": token("alice"), "SSL_CERT_FILE": nginx.ca_file} | env
            assert_faults(doctor("--url", url, **env), *expected)

        check(nginx.url)
        check("https://-no-such-name.invalid/deepseek", "DNS")  # not a legal name, so no resolver is asked
        check(nginx.url, "TLS: the certificate", SSL_CERT_FILE="")
        check(nginx.plain_url.replace("http", "https"), "TLS: the handshake")
        check(f"http://127.0.0.1:{free_port()}/deepseek", "Nothing listens")
        check(f"{service.url}/", "Wrong path")
        check(f"{nginx.url}/", "Something other than the service")
        check(f"{nginx.origin}/gone", "Wrong path")
        check(f"{nginx.origin}/moved", "A redirect")
        check(f"{nginx.origin}/hostless", "MCP_ALLOWED_HOSTS")
        check(f"{nginx.origin}/bare", "drops the Authorization")
        check(f"{nginx.origin}/mute", "No answer came")
        check(nginx.url, "token is wrong", MCP_TOKEN="zq")
        check(nginx.url, MCP_TOKEN=token("bob"))
        check(nginx.url, "over its requests", MCP_TOKEN=token("bob"))
        own_redis.stop()
        check(nginx.url, "cannot reach Redis")
        service.tokens_file.write_text("")
        service.workers[0].kill()
        check(nginx.url, "file is invalid")
        service.close()
        check(nginx.url, "the app behind it does not")
    assert fake.ask()["requests"] == 0


def test_the_token_can_be_typed_without_echo(service):
    keyboard, terminal = pty.openpty()
    options = {"stdin": terminal, "stdout": terminal, "stderr": terminal, "start_new_session": True}
    with subprocess.Popen([*COMMAND, "doctor", "--url", service.url], env=clean_environment(), **options) as process:
        assert b"token:" in os.read(keyboard, 100)
        os.write(keyboard, f"{token('alice')}\n".encode())
        assert process.wait(30) == 0
    assert b"-token-" not in os.read(keyboard, 1000)
    os.close(keyboard)
    os.close(terminal)
