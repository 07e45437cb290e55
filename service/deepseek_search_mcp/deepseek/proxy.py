"""Which proxy the standard environment variables choose for a URL."""

from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from ..config.addresses import is_loopback
from ..config.secret import ConfigError


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """Requests to loopback never use a proxy."""
    proxies = getproxies_environment()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or is_loopback(url.host) or proxy_bypass_environment(url.host, proxies):
        return None
    try:
        return httpx.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx.InvalidURL):
        name = f"{url.scheme if url.scheme in proxies else 'all'}_proxy".upper()
        raise ConfigError(f"{name}: use an http://, https:// or socks5:// URL.") from None
