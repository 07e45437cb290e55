import json
import re

import httpx
import pytest

from deepseek_search_mcp.auth.credentials import check_all
from deepseek_search_mcp.config.secret import ConfigError
from deepseek_search_mcp.config.settings import Settings
from deepseek_search_mcp.deepseek.proxy import proxy_for
from tests.support.service import profiles

GOOD = {"DEEPSEEK_API_KEY": "sk-key", "MCP_TOKENS": json.dumps(profiles("alice"))}
BAD = {
    "DEEPSEEK_API_KEY": ["", "sk zq", '"sk-zq"', "KEY=sk-zq", "sk-zq\nsecond", "sk-zq密"],
    "DEEPSEEK_API_KEY_FILE": ["/zq/missing", "/"],
    "MCP_TOKENS": [""],
    "MCP_PATH": ["zq", "/zq?x", "/z q", "/healthz"],
    "MCP_BIND": ["zq", "18082", ":80", "127.0.0.1:99999", "127.0.0.1:*"],
    "MCP_ALLOWED_HOSTS": ["*", "*.zq.example", "https://zq.example", "zq.example/x", "a b", "a，b", ",", "zq:port"],
    "MCP_ALLOWED_ORIGINS": [
        "*",
        "http://zq.example",
        "https://*.zq.example",
        "https://zq.example/x",
        "null",
        "http://localhost:*",
        "http://localhost.zq.example",
        "chrome-extension://*",
        "file:///zq",
    ],
    "REDIS_URL": [
        "zq",
        "http://:zq@host",
        "redis://:zq/x@host",
        "redis://:zq#x@host",
        "redis://host/zq",
        "unix://",
        "redis://zq?retry_on_timeout=1",
        "redis://zq?ssl_ca_certs=x",
        "unix:///zq?db=x",
        *(
            f"redis+sentinel://{rest}"
            for rest in ("zq:1", "zq:x/name", "zq,/name", "zq/name/x", "zq/n?socket_timeout=1")
        ),
    ],
    "MCP_REDIS_PREFIX": ["{zq}", "z q"],
    "MCP_WORKERS": ["0", "2", "zq"],
    "MCP_REQUESTS_PER_MINUTE": ["0", "1.5"],
    "MCP_MAX_CONCURRENCY": ["0"],
    "MCP_QUEUE_SECONDS": ["-1", "nan", "inf", "10s"],
    "MCP_BREAKER_FAILURES": ["-1"],
    "MCP_HANDSHAKES_PER_MINUTE": ["0"],
    "MCP_LOOP_ALERT_CALLS": ["0"],
    "MCP_LENIENT_ARGUMENTS": ["zq"],
    "MCP_MAX_BODY_BYTES": ["16k"],
    "MCP_MAX_OUTPUT_CHARS": ["499"],
    "DEEPSEEK_BASE_URL": [
        *("http://api.deepseek.com", "https://api.deepseek.com/v1", "https://api.deepseek.com.zq.example"),
        *("https://api.deepseek.com@zq.example", "http://127.0.0.1.zq.example", "http://zq@127.0.0.1", "zq"),
    ],
    "DEEPSEEK_CONNECT_TIMEOUT": ["0"],
    "DEEPSEEK_READ_TIMEOUT": ["zq"],
    "DEEPSEEK_TOTAL_TIMEOUT": ["nan"],
    "DEEPSEEK_MAX_RESPONSE_BYTES": ["0"],
    "DEEPSEEK_UNESCAPE": ["zq"],
    "DEEPSEEK_SEARCH_QPS": ["-1"],
    "DEEPSEEK_FETCH_QPS": ["2.5"],
    "DEEPSEEK_PRICE_PER_1000": ["-5", "0.0001", "¥5"],
    "DEEPSEEK_CURRENCY": ["yuan"],
    "MCP_DAILY_BUDGET": ["-1", "2,5", "NaN", "Infinity", "0.0000001", "5 CNY"],
    "MCP_MONTHLY_BUDGET": ["zq"],
    "MCP_PROFILE_DAILY_BUDGET": ["zq"],
    "MCP_PROFILE_MONTHLY_BUDGET": ["zq"],
    "MCP_LOW_BALANCE": ["-1"],
    "MCP_BLOCKED_SITES": ["zq.example/path", "*"],
    "MCP_NOTIFY_URLS": ["zq", "zq://secret", "json://127.0.0.1/zq zq://second"],
    "MCP_TAVILY_API": ["zq"],
    "MCP_SEARXNG_API": ["zq"],
    "MCP_USAGE_API": ["zq"],
    "MCP_PUBLIC_URL": ["zq"],
    "MCP_TAVILY_MAX_CHARS": ["499"],
    "MCP_TIMEZONE": ["Beijing", "../zq", "Asia", "/etc/passwd", "z" * 300],
    "MCP_CACHE_SECONDS": ["-1"],
    "MCP_CACHE_SCOPE": ["zq"],
    "MCP_CACHE_REDIS_URL": ["zq"],
    "MCP_METRICS_TOKEN": ["z q"],
    "MCP_LOG": ["debug"],
}
NAMES = {str(field.validation_alias) for field in Settings.model_fields.values()}


@pytest.mark.parametrize(("name", "value"), [(name, value) for name, values in BAD.items() for value in values])
def test_a_bad_setting_is_one_line_with_its_name_and_not_its_value(name, value):
    *_, (fault,) = check_all(GOOD | {name: value})
    assert fault.startswith(f"{name}: ")
    assert "zq" not in fault
    assert "\n" not in fault


def test_every_setting_has_a_bad_case():
    assert BAD.keys() >= NAMES


def test_empty_is_unset_and_spaces_and_case_do_not_matter():
    assert Settings.load(dict.fromkeys(NAMES, " ")) == Settings.load({})
    typed = {"MCP_LOG": "Calls\r", "MCP_DAILY_BUDGET": " 0.1 ", "MCP_ALLOWED_ORIGINS": "HTTPS://App.example/, "}
    settings = Settings.load(typed)
    assert (settings.log, str(settings.daily_budget), settings.allowed_origins) == (
        "calls",
        "0.1",
        {"https://app.example"},
    )


def test_workers_and_the_cache_depend_on_redis():
    redis = {"REDIS_URL": "unix:///run/redis.sock"}
    assert (Settings.load({}).workers, Settings.load(redis).workers) == (1, 2)
    for cache in ({}, {"MCP_CACHE_REDIS_URL": redis["REDIS_URL"]}):
        with pytest.raises(ConfigError, match="MCP_CACHE_REDIS_URL: the cache needs a Redis of its own"):
            Settings.load(redis | cache | {"MCP_CACHE_SECONDS": "60"})


def test_a_file_wins_and_no_secret_shows_when_printed(tmp_path):
    (file := tmp_path / "url").write_text("rediss://:zq-file@host/1\n")
    settings = Settings.load(GOOD | {"REDIS_URL": "redis://other", "REDIS_URL_FILE": str(file)})
    assert settings.redis_url.get_secret_value() == "rediss://:zq-file@host/1"
    assert not re.search("zq-file|sk-key|alice", repr(settings))


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:1", "127.0.0.1:18082", "[::1]", "[::1]:80"])
def test_loopback_hosts_are_allowed_by_default(host):
    assert Settings.load({}).allowed_hosts.admit(host)


def test_proxy_variables(monkeypatch):
    deepseek = httpx.URL("https://api.deepseek.com")
    for name in ("https_proxy", "no_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1")
    assert proxy_for(deepseek).url.scheme == "socks5"
    assert proxy_for(httpx.URL("https://127.0.0.1:2")) is None
    monkeypatch.setenv("HTTPS_PROXY", "gopher://user:zq@127.0.0.1")
    with pytest.raises(ConfigError, match=r"^HTTPS_PROXY: use an http://, https:// or socks5:// URL\.$"):
        proxy_for(deepseek)
    monkeypatch.setenv("NO_PROXY", ".deepseek.com")
    assert proxy_for(deepseek) is None


@pytest.mark.parametrize(
    "url", ["unix:///run/r.sock?db=2&password=p", "rediss://h?ssl_ca_certs=/ca&ssl_cert_reqs=none"]
)
def test_a_redis_url_may_carry_its_database_password_and_certificates(url):
    assert Settings.load(GOOD | {"REDIS_URL": url}).redis_url.get_secret_value() == url


@pytest.mark.parametrize(("upper", "lower", "port"), [("", "1", None), ("1", "", None), ("1", "2", 1), (None, "2", 2)])
def test_the_operators_proxy_variable_wins_over_an_inherited_one(monkeypatch, upper, lower, port):
    for name in ("NO_PROXY", "no_proxy", "ALL_PROXY", "all_proxy", "HTTPS_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name, value in (("HTTPS_PROXY", upper), ("https_proxy", lower)):
        if value is not None:
            monkeypatch.setenv(name, value and f"http://127.0.0.1:{value}")
    proxy = proxy_for(httpx.URL("https://api.deepseek.com"))
    assert (proxy and proxy.url.port) == port
