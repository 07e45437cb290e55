"""Every setting, checked once at start. A field's description is the hint that is shown for a bad value."""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, SecretStr, ValidationError

from . import addresses
from .addresses import AllowedHosts
from .money import Amount, to_decimal_text, to_millionths
from .redis_url import check_redis_url
from .secret import ConfigError, Secret
from .sites import SITES_RULE, parse_sites

NGINX_TIMEOUT = 60
PROBE_PATHS = ("/healthz", "/readyz", "/metrics")
SECRETS = ("DEEPSEEK_API_KEY", "MCP_TOKENS", "REDIS_URL", "MCP_CACHE_REDIS_URL", "MCP_METRICS_TOKEN", "MCP_NOTIFY_URLS")
_AMOUNT_HINT = "use a plain amount such as 20 or 2.5: no sign, unit or comma, at most 6 decimals"

_lower = BeforeValidator(str.lower)


def _setting(name: str, default: Any, hint: str, **rules: Any) -> Any:
    rules["validate_default"] = default is not None
    return Field(default, validation_alias=name, description=hint, **rules)


def _whole(name: str, default: int | None, least: int, most: int = 10**9) -> Any:
    return _setting(name, default, f"use a whole number from {least} to {most}", ge=least, le=most)


def _timeout(name: str, default: float) -> Any:
    return _setting(name, default, "use a number of seconds above 0, at most 600", gt=0, le=600)


def _secret(name: str) -> Any:
    return Field(None, validation_alias=name)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True, hide_input_in_errors=True)

    # These two are read again while the service runs: see auth/credentials.py.
    api_key: Secret | None = _secret("DEEPSEEK_API_KEY")
    tokens: Secret | None = _secret("MCP_TOKENS")
    redis_url: SecretStr | None = _secret("REDIS_URL")
    cache_redis_url: SecretStr | None = _secret("MCP_CACHE_REDIS_URL")
    metrics_token: SecretStr | None = _secret("MCP_METRICS_TOKEN")
    notify_urls: SecretStr | None = _secret("MCP_NOTIFY_URLS")

    path: str = _setting(
        "MCP_PATH",
        "/deepseek",
        "use a path such as /deepseek, of letters, digits and ._~/-",
        pattern=r"^/[A-Za-z0-9._~/-]*$",
    )
    bind: Annotated[tuple[str, int], PlainValidator(addresses.parse_bind)] = _setting(
        "MCP_BIND", "127.0.0.1:18082", "use address:port, such as 127.0.0.1:18082 or [::1]:18082"
    )
    public_url: Annotated[str | None, PlainValidator(addresses.parse_public_url)] = _setting(
        "MCP_PUBLIC_URL", None, addresses.PUBLIC_URL_HINT
    )
    allowed_hosts: Annotated[AllowedHosts, PlainValidator(AllowedHosts.parse)] = _setting(
        "MCP_ALLOWED_HOSTS",
        "localhost:*,127.0.0.1:*,[::1]:*",
        "list host, host:port or host:* with commas between, and no scheme, path or wildcard in a name",
    )
    allowed_origins: Annotated[frozenset[str] | None, PlainValidator(addresses.parse_origins)] = _setting(
        "MCP_ALLOWED_ORIGINS",
        None,
        "list exact origins with commas between and no * or path: "
        "https://, http:// on loopback, or a browser extension's",
    )
    blocked_sites: Annotated[frozenset[str] | None, PlainValidator(parse_sites)] = _setting(
        "MCP_BLOCKED_SITES", None, f"list {SITES_RULE}, and commas between them"
    )
    redis_prefix: str = _setting(
        "MCP_REDIS_PREFIX", "dsm", "use 1 to 64 letters, digits or ._:-", pattern=r"^[A-Za-z0-9._:-]{1,64}$"
    )
    asked_workers: int | None = _whole("MCP_WORKERS", None, 1, 256)
    requests_per_minute: int = _whole("MCP_REQUESTS_PER_MINUTE", 120, 1)
    handshakes_per_minute: int | None = _whole("MCP_HANDSHAKES_PER_MINUTE", None, 1)
    max_concurrency: int = _whole("MCP_MAX_CONCURRENCY", 8, 1, 10_000)
    queue_seconds: float = _setting("MCP_QUEUE_SECONDS", 10, "use a number of seconds from 0 to 600", ge=0, le=600)
    breaker_failures: int = _whole("MCP_BREAKER_FAILURES", 10, 0)
    max_body_bytes: int = _whole("MCP_MAX_BODY_BYTES", 16384, 1)
    max_output_chars: int = _whole("MCP_MAX_OUTPUT_CHARS", 20000, 500)
    tavily_api: bool = _setting("MCP_TAVILY_API", False, "use true or false")
    tavily_max_chars: int = _whole("MCP_TAVILY_MAX_CHARS", 100_000, 500)
    searxng_api: bool = _setting("MCP_SEARXNG_API", False, "use true or false")
    usage_api: bool = _setting("MCP_USAGE_API", False, "use true or false")
    lenient_arguments: bool = _setting("MCP_LENIENT_ARGUMENTS", False, "use true or false")

    base_url: Annotated[str, PlainValidator(addresses.parse_base_url)] = _setting(
        "DEEPSEEK_BASE_URL", addresses.DEEPSEEK_URL, "use DeepSeek's own (the default) or a loopback URL, with no path"
    )
    connect_timeout: float = _timeout("DEEPSEEK_CONNECT_TIMEOUT", 5)
    read_timeout: float = _timeout("DEEPSEEK_READ_TIMEOUT", 30)
    total_timeout: float = _timeout("DEEPSEEK_TOTAL_TIMEOUT", 35)
    max_response_bytes: int = _whole("DEEPSEEK_MAX_RESPONSE_BYTES", 2097152, 1)
    unescape: bool = _setting("DEEPSEEK_UNESCAPE", True, "use true or false")
    search_qps: int = _whole("DEEPSEEK_SEARCH_QPS", 100, 0)
    fetch_qps: int = _whole("DEEPSEEK_FETCH_QPS", 25, 0)

    price_per_1000: Decimal = _setting(
        "DEEPSEEK_PRICE_PER_1000",
        5,
        "use an amount such as 5 or 0.75, with at most 3 decimals",
        ge=0,
        le=10**6,
        decimal_places=3,
    )
    currency: Annotated[str, BeforeValidator(str.upper)] = _setting(
        "DEEPSEEK_CURRENCY", "CNY", "use a three-letter code such as CNY or USD", pattern="^[A-Z]{3}$"
    )
    daily_budget: Amount | None = _setting("MCP_DAILY_BUDGET", None, _AMOUNT_HINT)
    monthly_budget: Amount | None = _setting("MCP_MONTHLY_BUDGET", None, _AMOUNT_HINT)
    profile_daily_budget: Amount | None = _setting("MCP_PROFILE_DAILY_BUDGET", None, _AMOUNT_HINT)
    profile_monthly_budget: Amount | None = _setting("MCP_PROFILE_MONTHLY_BUDGET", None, _AMOUNT_HINT)
    loop_alert_calls: int | None = _whole("MCP_LOOP_ALERT_CALLS", None, 1)
    low_balance: Amount | None = _setting("MCP_LOW_BALANCE", None, _AMOUNT_HINT)
    timezone: ZoneInfo = _setting("MCP_TIMEZONE", "Asia/Shanghai", "use an IANA name such as Asia/Shanghai or UTC")

    cache_seconds: int = _whole("MCP_CACHE_SECONDS", 0, 0)
    cache_scope: Annotated[Literal["profile", "shared"], _lower] = _setting(
        "MCP_CACHE_SCOPE", "profile", "use profile or shared"
    )
    log: Annotated[Literal["errors", "calls", "off"], _lower] = _setting(
        "MCP_LOG", "errors", "use errors, calls or off"
    )

    def today(self) -> date:
        return datetime.now(self.timezone).date()

    @property
    def workers(self) -> int:
        return self.asked_workers or (2 if self.redis_url else 1)

    @property
    def price(self) -> int:
        """The price of one call, in millionths."""
        return to_millionths(self.price_per_1000) // 1000

    def money(self, millionths: int) -> str:
        return f"{self.currency} {to_decimal_text(millionths)}"

    @property
    def deadline_seconds(self) -> float:
        return self.queue_seconds + self.total_timeout

    @property
    def deadline_warning(self) -> str | None:
        if self.deadline_seconds < NGINX_TIMEOUT:
            return None
        return (
            f"MCP_QUEUE_SECONDS plus DEEPSEEK_TOTAL_TIMEOUT is {self.deadline_seconds:g} s, but the bundled nginx "
            f"gives up after {NGINX_TIMEOUT} s: lower one of them, or raise proxy_read_timeout."
        )

    @classmethod
    def check(cls, environ: Mapping[str, str]) -> tuple[Self, list[str]]:
        """Returns the settings, with defaults in place of bad values, and a line for each error."""
        values, errors = _read_secrets(environ)
        hints = {str(field.validation_alias): field.description for field in cls.model_fields.values()}
        for name, hint in hints.items():
            if name in SECRETS or not (value := environ.get(name, "").strip()):
                continue
            try:
                cls.model_validate({name: value})
            except (ValidationError, OSError):  # a time zone's name is looked up as a file
                errors.append(f"{name}: {hint}.")
            else:
                values[name] = value
        settings = cls.model_validate(values)
        return settings, errors + settings._conflicts(environ)

    @classmethod
    def load(cls, environ: Mapping[str, str]) -> Self:
        settings, errors = cls.check(environ)
        if errors:
            raise ConfigError(*errors)
        return settings

    def _conflicts(self, environ: Mapping[str, str]) -> list[str]:
        errors = []
        if self.path in PROBE_PATHS:
            errors.append(
                "MCP_PATH: that path is reserved for health checks or metrics; use another, such as /deepseek."
            )
        if self.workers > 1 and not Secret.find("REDIS_URL", environ):
            errors.append("MCP_WORKERS: several workers share their limits in Redis; set REDIS_URL, or use 1.")
        no_own_redis = not Secret.find("MCP_CACHE_REDIS_URL", environ) or self.cache_redis_url == self.redis_url
        if self.cache_seconds and self.redis_url and no_own_redis:
            errors.append(
                "MCP_CACHE_REDIS_URL: the cache needs a Redis of its own, so that it never evicts a limit; "
                "set its URL, or unset MCP_CACHE_SECONDS."
            )
        return errors


def _read_secrets(environ: Mapping[str, str]) -> tuple[dict[str, object], list[str]]:
    readers: dict[str, Callable[[Secret], object]] = {
        "REDIS_URL": _redis_url,
        "MCP_CACHE_REDIS_URL": _redis_url,
        "MCP_METRICS_TOKEN": Secret.read_word,
        "MCP_NOTIFY_URLS": Secret.read,
    }
    values: dict[str, object] = {}
    errors: list[str] = []
    for name in SECRETS:
        if secret := Secret.find(name, environ):
            try:
                values[name] = readers[name](secret) if name in readers else secret
            except ConfigError as error:
                errors += error.errors
    return values, errors


def _redis_url(secret: Secret) -> str:
    try:
        return check_redis_url(secret.read())
    except ValueError:
        raise secret.error(
            "use redis://[:password@]host[:port][/db], rediss://, unix:// or "
            "redis+sentinel://[:password@]host:port[,host:port]/name[/db], with the password percent-encoded and no "
            "option except db, username, password and those for TLS and Sentinel"
        ) from None
