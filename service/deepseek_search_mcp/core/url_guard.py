"""Which URLs may be fetched. Pure: it looks up no name, because DeepSeek resolves and fetches."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from ada_url import URL, HostType

MAX_URL_CHARS = 8192
_PRIVATE_NAMES = (".localhost", ".local", ".internal")
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Not global, although some Python versions say so.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")))


def public_url(text: str) -> str:
    """The URL as a browser would read it, which is also what is sent. A ValueError states the broken rule."""
    too_long = f"at most {MAX_URL_CHARS} characters, percent-encoded"
    if len(text) > MAX_URL_CHARS:
        raise ValueError(too_long)
    try:
        url = URL(text.strip())
    except ValueError:
        url = None
    if url is None or url.protocol not in ("http:", "https:"):
        raise ValueError("a whole URL that starts with http:// or https://")
    if url.username or url.password:
        raise ValueError("a URL without a user name or password")
    if not _is_public(url):
        raise ValueError("on the public internet, not a local name or a private address")
    if len(url.href) > MAX_URL_CHARS:
        raise ValueError(too_long)
    return url.href


def _is_public(url: URL) -> bool:
    host = url.hostname
    if url.host_type != HostType.DEFAULT:
        return _is_global(ip_address(host.strip("[]")))
    name = host.rstrip(".")
    if name != host:  # "127.0.0.1.." is a name to a browser, but may be an address to a resolver
        try:
            return _is_public(URL(f"http://{name}/"))
        except ValueError:
            return False
    return not f".{name}".endswith(_PRIVATE_NAMES)


def _is_global(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return _is_global(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _SPECIAL)
