"""Alerts against local receivers that answer as the bots of Feishu, DingTalk and WeCom document."""

import contextlib
import select
import socket
import socketserver
import ssl
import threading

import pytest
import trustme

from deepseek_search_mcp.observability import alerts, notifier
from tests.support.client import Client
from tests.support.receiver import Receiver
from tests.support.service import command
from tests.support.waiting import free_port, until

MARK = "zqmarker"
BOTS = {
    f"https://open.feishu.cn/open-apis/bot/v2/hook/{MARK}-1": (
        {"code": 0},
        {"code": 19024, "msg": "Key Words Not Found"},
    ),
    f"https://oapi.dingtalk.com/robot/send?access_token={MARK}": ({"errcode": 0}, {"errcode": 310000}),
    f"https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={MARK}-1": ({"errcode": 0}, {"errcode": 93000}),
}


@contextlib.contextmanager
def socks_proxy(port):
    """Every connection ends at that port on loopback, whatever host it names."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            client.recv(100)
            client.sendall(b"\x05\x00")
            assert client.recv(300)[3] == 3  # The proxy resolves the name.
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            with socket.create_connection(("127.0.0.1", port)) as server, contextlib.suppress(OSError):
                while data := (ready := select.select([client, server], [], [])[0][0]).recv(65536):
                    (server if ready is client else client).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        try:
            yield f"socks5://127.0.0.1:{proxy.server_address[1]}"
        finally:
            proxy.shutdown()


@pytest.fixture
def tls(tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("open.feishu.cn", "oapi.dingtalk.com", "qyapi.weixin.qq.com").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return context


def notify(url, **env):
    lines = command("doctor", "--notify", env={"MCP_NOTIFY_URLS": url, **env}).stdout
    assert MARK not in lines
    return next(line for line in lines.splitlines() if "Alert receiver" in line)


@pytest.mark.parametrize("url", BOTS)
def test_a_pasted_webhook_works_through_socks_and_its_refusal_is_a_failure(url, tls, tmp_path):
    with Receiver(*((200, body) for body in BOTS[url]), tls=tls) as bot, socks_proxy(bot.port) as proxy:
        env = {"ALL_PROXY": proxy, "REQUESTS_CA_BUNDLE": str(tmp_path / "ca.pem")}
        assert notify(url, **env).startswith("ok")
        assert "the bot refused it" in notify(url, **env)
    assert bot.paths[0].rstrip("/") == "/" + url.split("/", 3)[3]
    assert "deepseek-search-mcp" in str(bot.messages[0])  # The keyword that the manual names.


def test_dingtalks_secret_signs_the_message(tls, tmp_path):
    with Receiver(tls=tls) as bot, socks_proxy(bot.port) as proxy:
        notify(f"{list(BOTS)[1]}&secret=SEC123", ALL_PROXY=proxy, REQUESTS_CA_BUNDLE=str(tmp_path / "ca.pem"))
    assert "&sign=" in bot.paths[0]


def test_doctor_names_the_kind_of_failure_and_loopback_needs_no_proxy(tls):
    with Receiver((404, {}), (200, {})) as plain, Receiver(tls=tls) as secure:
        assert "status 404" in notify(plain.url)
        assert notify(plain.url, ALL_PROXY=f"socks5://127.0.0.1:{free_port()}").startswith("ok")
        assert "TLS failed" in notify(secure.url.replace("json", "jsons"))
    assert "the container itself" in notify(f"json://127.0.0.1:{free_port()}/{MARK}")


def test_a_name_that_does_not_resolve(monkeypatch):
    def fail(*_, **__):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    assert "(DNS)" in notify(f"json://alerts.example/{MARK}")


@pytest.mark.anyio
async def test_an_alert_is_tried_again_only_if_it_plainly_did_not_arrive(app, monkeypatch):
    monkeypatch.setattr(alerts, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(notifier, "RETRY_SECONDS", (0, 0))
    with Receiver((503, {}), (200, {})) as busy, Receiver((200, {"errcode": 1})) as bot, Receiver((None, {})) as mute:
        service = app(MCP_NOTIFY_URLS=f"{busy.url} {bot.url} {mute.url} json://127.0.0.1:{free_port()}/{MARK}")
        await Client(service.url).search("mock-status=402")
        await until(lambda: len(service.events("alert_failed")) == 6 and service.events("alert_sent"))
    assert sorted((line["receiver"], line["kind"], line["will_retry"]) for line in service.events("alert_failed")) == [
        (1, "status", True),
        (2, "refused", False),
        (3, "connection", False),
        *((4, "connection", will_retry) for will_retry in (False, True, True)),
    ]
    assert ([len(each.messages) for each in (busy, bot, mute)], MARK in service.log) == ([2, 1, 1], False)
