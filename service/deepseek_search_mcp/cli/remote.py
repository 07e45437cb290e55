"""For the commands that call a deployment from outside, as a client does."""

import getpass
import socket
import ssl
import sys
from collections.abc import Mapping

import httpx

from ..config.secret import ConfigError, Secret
from ..core.errors import chain_of
from ..deepseek.proxy import proxy_for


def own_token(environ: Mapping[str, str]) -> str:
    secret = Secret.find("MCP_TOKEN", environ)
    if not secret and sys.stdin.isatty():
        secret = Secret.find("MCP_TOKEN", {"MCP_TOKEN": getpass.getpass("A profile's token: ")})
    if not secret:
        raise ConfigError("MCP_TOKEN: not set; set it to a profile's token, or run this in a terminal to be asked.")
    return secret.read_word()


def remote_client(url: str, token: str) -> httpx.AsyncClient:
    try:
        transport = httpx.AsyncHTTPTransport(proxy=proxy_for(httpx.URL(url)))
    except OSError:
        raise ConfigError("SSL_CERT_FILE: give the path of a readable file of certificates in PEM form.") from None
    return httpx.AsyncClient(transport=transport, timeout=10, headers={"Authorization": f"Bearer {token}"})


def why_no_answer(error: BaseException) -> str:
    for cause in chain_of(error):
        if isinstance(cause, socket.gaierror):
            return "DNS: the host name does not resolve; correct the URL, or add the record."
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"TLS: the certificate is refused ({cause.verify_message}); renew it, or set SSL_CERT_FILE to your "
                "private CA's file."
            )
        if isinstance(cause, ssl.SSLError):
            return "TLS: the handshake failed; check that this port speaks HTTPS."
    if isinstance(error, httpx.ConnectError):
        return "Nothing listens at that address; start the app or its proxy, and check the port."
    return f"No answer came ({type(error).__name__}); check the firewall, the proxy and the app."
