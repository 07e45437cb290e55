"""When two URLs name the same page."""

import re

# A fragment names a place in a page. `#/` and `#!` are exceptions: scripts use them as routes to other pages.
_FRAGMENT = re.compile(r"#(?![/!]).*", re.DOTALL)
# These only tell a site where a visitor came from. `ref`, `from` and `source` are missing because some sites use them.
_TRACKING = re.compile(
    r"(?:utm_\w*|[gd]clid|[gw]braid|(?:fb|y|tt|tw)clid|msclkid|mc_[ce]id|igshid|_g[al]|_hs(?:enc|mi)|mkt_tok|srsltid|spm)"
    r"(?:=|$)",
    re.IGNORECASE,
)
_SCHEME_AND_HOST = re.compile(r"(?i)https?://(?:(?:www|m)\.(?=[^/?#]*\.))*([^/?#]*)/?")


def page_address(url: str) -> str:
    """The URL without its fragment."""
    return _FRAGMENT.sub("", url) if "#" in url else url


def untracked_address(url: str) -> str:
    """Also without its tracking parameters."""
    address, hash_sign, route = page_address(url).partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(part for part in query.split("&") if not _TRACKING.match(part))
    return (address if kept == query else f"{path}?{kept}" if kept else path) + hash_sign + route


def address_on_any_host(url: str) -> str:
    """Also the same for http and https, and for a site's `www.` and `m.` hosts."""
    address = untracked_address(url)
    start = _SCHEME_AND_HOST.match(address)
    return f"{start[1].lower()}/{address[start.end() :]}" if start else address
