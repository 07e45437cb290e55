"""Each background task is made to raise once. It must be logged, and go on working."""

import pytest

from deepseek_search_mcp import background
from deepseek_search_mcp.api.mcp import sdk
from deepseek_search_mcp.auth import credentials
from deepseek_search_mcp.limits.lease_keeper import LeaseKeeper
from deepseek_search_mcp.observability import alerts
from deepseek_search_mcp.storage.connection import PipelinedConnection
from tests.support.client import Client
from tests.support.receiver import Receiver
from tests.support.waiting import until

pytestmark = pytest.mark.anyio
TASKS = {
    "file_watcher": (credentials.Credentials, "watch_files"),
    "lease_keeper": (LeaseKeeper, "_tick"),
    "alerts": (alerts.Alerts, "_check_redis"),
    "balance": (alerts.Alerts, "_check_balance"),
    "sdk": (sdk.Server, "run"),
    "redis": (PipelinedConnection, "_stay_connected"),
}


@pytest.mark.parametrize("task", TASKS)
async def test_a_task_that_raises_is_logged_and_started_again(app, monkeypatch, caplog, task):
    calls, real = [], getattr(*TASKS[task])

    async def fail_once(self, *arguments, **options):
        calls.append(self)
        if len(calls) == 1:
            raise RuntimeError("zqmarker")
        return await real(self, *arguments, **options)

    async def always(*_):
        return True

    monkeypatch.setattr(*TASKS[task], fail_once)
    monkeypatch.setattr(background, "RESTART_SECONDS", 0.01)
    monkeypatch.setattr(alerts, "POLL_SECONDS", 0.05)
    if task == "balance":
        monkeypatch.setattr("deepseek_search_mcp.limits.store.LimitStore.claim_alert", always)
    with Receiver() as receiver:
        service = app(MCP_NOTIFY_URLS=receiver.url, MCP_LOW_BALANCE=1)
        await until(lambda: len(calls) > (8 if task == "sdk" else 1))
        assert [(await Client(service.url).search()).outcome for _ in range(10)] == ["ok"] * 10
    assert [record.name for record in caplog.records if record.exc_info] == [f"task.{task}"]


async def test_a_tokens_file_whose_reading_raised_is_read_again(app, monkeypatch):
    service = app()
    with monkeypatch.context() as patch:
        patch.setattr(credentials, "parse_registry", lambda *_: 1 / 0)
        service.command("token", "revoke", "alice")
        assert (await Client(service.url).ping()).status == 500
    assert (await Client(service.url).ping()).status == 401
    (service.folder / "log").write_text("")  # The exception in it was intended.
