"""Which proxy the standard environment variables choose for a URL."""

import os
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from ..config.addresses import is_loopback
from ..config.secret import ConfigError


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """Requests to loopback never use a proxy."""
    proxies = {name: _variable(f"{name}_proxy") for name in (url.scheme, "all", "no")}
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or is_loopback(url.host) or proxy_bypass_environment(url.host, proxies):
        return None
    try:
        return httpx.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx.InvalidURL):
        name = f"{url.scheme if proxies[url.scheme] else 'all'}_proxy".upper()
        raise ConfigError(f"{name}: use an http://, https:// or socks5:// URL.") from None


def _variable(name: str) -> str:
    """The upper-case name, which the manual uses, wins over an inherited lower-case one. Either can be left empty."""
    values = [os.environ[spelling].strip() for spelling in (name.upper(), name) if spelling in os.environ]
    return values[0] if values and all(values) else ""
