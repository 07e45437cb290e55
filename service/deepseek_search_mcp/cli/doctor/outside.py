"""A deployment, as a client sees it. `X-MCP-Outcome` tells the service's answers from a proxy's."""

import socket
import ssl

import httpx

from ...deepseek.proxy import proxy_for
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


async def check_deployment(url: str, token: str, expects_tavily: bool) -> list[Finding]:
    try:
        transport = httpx.AsyncHTTPTransport(proxy=proxy_for(httpx.URL(url)))
        async with httpx.AsyncClient(
            transport=transport, timeout=10, headers={"Authorization": f"Bearer {token}"}
        ) as http:
            finding = _mcp_finding(await http.post(url, json=_PROBE))
            if finding.level != "ok":
                return [finding]
            replies = [await http.post(f"{url.rstrip('/')}/{route}", json={}) for route in ("search", "extract")]
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return [problem(_no_answer(error))]
    return [finding, _tavily_finding({reply.headers.get("x-mcp-outcome", "") for reply in replies}, expects_tavily)]


def _tavily_finding(outcomes: set[str], is_expected: bool) -> Finding:
    if outcomes <= {"bad_argument", "rate_limited"}:
        return ok("Tavily's routes, /search and /extract, are served too.")
    text = "Tavily's routes are not served. They need MCP_TAVILY_API=true, and their two locations in your proxy."
    return problem(text) if is_expected or "bad_argument" in outcomes else note(text)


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


def _no_answer(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, socket.gaierror):
            return "DNS: the host name does not resolve; correct the URL, or add the record."
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"TLS: the certificate is refused ({cause.verify_message}); renew it, or set SSL_CERT_FILE."
        if isinstance(cause, ssl.SSLError):
            return "TLS: the handshake failed; check that this port speaks HTTPS."
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.ConnectError):
        return "Nothing listens at that address; start the app or its proxy, and check the port."
    return f"No answer came ({type(error).__name__}); check the firewall, the proxy and the app."
