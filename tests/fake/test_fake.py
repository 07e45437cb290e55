"""The fake refuses what DeepSeek refuses, so that the other tests mean something."""

import subprocess
import sys

import httpx
import pytest

from deepseek_search_mcp.fake import API_KEY
from tests.support.waiting import listening, wait_for


@pytest.fixture
def api(fake):
    with httpx.Client(base_url=f"{fake.url}/v1/tools", headers={"Authorization": f"Bearer {API_KEY}"}) as client:
        yield client


@pytest.mark.parametrize(
    ("tool", "body", "message"),
    [
        ("search", [], "Request body must be a JSON object"),
        ("search", {}, "Invalid JSON request: missing field `query`"),
        ("search", {"query": " "}, "'query' must not be empty"),
        ("search", {"query": "字" * 129}, "'query' must be at most 128 characters"),
        ("search", {"query": "q", "count": None}, "Invalid JSON request: invalid type: null, expected u32"),
        ("search", {"query": "q", "count": 51}, "'count' must be between 1 and 50"),
        ("search", {"query": "q", "need_content": "yes"}, 'Invalid JSON request: invalid type: string "yes"'),
        ("search", {"query": "q", "ori_question": ""}, "'ori_question' must be between 1 and 128 characters"),
        ("fetch", {"url": "/relative"}, "'url' must be a valid HTTP or HTTPS URL"),
        ("fetch", {"url": "https://a:b@example.com"}, "'url' must not contain credentials"),
    ],
)
def test_bad_bodies(api, tool, body, message):
    response = api.post(f"/{tool}", json=body)
    assert response.status_code == 400
    assert response.json()["error"]["message"].startswith(message)


def test_the_key_is_checked_first_and_only_results_are_billed(api, fake):
    refused = api.post("/search", content="{", headers={"Authorization": "Bearer wrong-abcd"})
    assert (refused.status_code, "****abcd is invalid (request_id: " in refused.text) == (401, True)
    assert [(r.status_code, r.content) for r in (api.get("/search"), api.post("/other"))] == [(405, b""), (404, b"")]
    assert api.post("/search", json={"query": "mock-empty"}).content == b'{"results":[]}'
    page = api.post("/fetch", json={"url": "https://example.com/"})
    assert page.headers["content-encoding"] == "gzip"
    assert page.json()["content"].startswith("\\# MOCK FIXTURE")
    assert fake.ask()["billed"] == 1


def test_a_command_can_run_beside_a_fake_that_ends_with_it():
    code = (
        "import os, httpx; print(url := os.environ['DEEPSEEK_BASE_URL'], httpx.get(url, trust_env=False).status_code)"
    )
    command = [sys.executable, "-m", "deepseek_search_mcp.fake", sys.executable, "-c", code]
    url, status = subprocess.check_output(command, text=True).split()
    assert status == "404"
    wait_for(lambda: not listening(int(url.rsplit(":", 1)[1])))
