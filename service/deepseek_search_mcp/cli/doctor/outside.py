"""A deployment, as a client sees it. `X-MCP-Outcome` tells the service's answers from a proxy's."""

import httpx

from ...config.settings import Settings
from ..remote import remote_client, why_no_answer
from .finding import Finding, note, ok, problem

_WRONG_PATH = "Wrong path: use the exact URL, by default ending in /deepseek, and check nginx's two include lines."
_STOPPED = "The proxy answers, but the app behind it does not; start the app, and check the upstream's address."
_HINTS = {
    "not_found": _WRONG_PATH,
    "bad_host": "The Host is not listed: add the URL's host, with its port if it has one, to MCP_ALLOWED_HOSTS.",
    "no_token": "A proxy drops the Authorization header on the way to the app; make it pass the header on.",
    "bad_token": "The token is wrong, expired or revoked; `token rotate NAME` makes a new one.",
    "not_ready": "The app's tokens file or key file is invalid; run `doctor` on the server.",
    "rate_limited": "The profile is over its requests a minute; wait a minute, or raise its limit.",
    "redis_down": "The app cannot reach Redis, so it refuses tool calls; run `doctor` on the server.",
}
# A call with no arguments passes every check except the tool's own, and costs nothing.
_PROBE = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search", "arguments": {}}}


# For each optional API, requests that are free, and the outcome that shows that it is served.
_APIS = {
    "Tavily's routes": ("MCP_TAVILY_API", "POST", ("search", "extract"), "bad_argument"),
    "SearXNG's routes": ("MCP_SEARXNG_API", "HEAD", ("searxng", "searxng/", "searxng/search", "searxng/config"), "ok"),
    "Members' own usage figures": ("MCP_USAGE_API", "GET", ("usage",), "ok"),
}


async def check_deployment(url: str, token: str, settings: Settings) -> list[Finding]:
    try:
        async with remote_client(url, token) as http:
            findings = [_mcp_finding(await http.post(url, json=_PROBE))]
            expected = settings.tavily_api, settings.searxng_api, settings.usage_api
            for name, is_expected in zip(_APIS, expected, strict=True) if findings[0].level == "ok" else ():
                findings.append(await _check_api(http, url.rstrip("/"), name, is_expected))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return [problem(why_no_answer(error))]
    return findings


async def _check_api(http: httpx.AsyncClient, base: str, name: str, is_expected: bool) -> Finding:
    setting, method, routes, served = _APIS[name]
    replies = [await http.request(method, f"{base}/{route}", json={} if method == "POST" else None) for route in routes]
    outcomes = {reply.headers.get("x-mcp-outcome", "") for reply in replies}
    if outcomes <= {served, "rate_limited"}:
        return ok(f"{name} are served too.")
    text = f"{name} are not served. They need {setting}=true, and their locations in your proxy."
    return problem(text) if is_expected or served in outcomes else note(text)


def _mcp_finding(response: httpx.Response) -> Finding:
    outcome, status = response.headers.get("x-mcp-outcome", ""), response.status_code
    if outcome == "bad_argument":
        return ok("The deployment is reachable, accepts the token and can check its limits.")
    if outcome in _HINTS:
        return problem(_HINTS[outcome])
    if 300 <= status < 400:
        return problem(
            f"A redirect ({status}), which clients do not follow; use the final URL: https, with no trailing slash."
        )
    if status in (502, 503, 504):
        return problem(_STOPPED)
    if status == 404:
        return problem(_WRONG_PATH)
    return problem(
        f"Something other than the service answered (HTTP {status}); check the scheme, the path and the proxy."
    )
