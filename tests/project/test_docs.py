"""The manual stays in step with the code."""

import json
import re

import pytest

from deepseek_search_mcp.config.settings import Settings
from deepseek_search_mcp.core.outcomes import Outcome
from tests.support.client import Client
from tests.support.programs import ROOT

READMES = ("README.md", "README.zh-CN.md")
PAGES = [*(ROOT / name for name in READMES), *sorted((ROOT / "docs").glob("*.md"))]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_settings_page_lists_every_setting_with_its_default():
    rows = dict(re.findall(r"^\| `([A-Z_0-9]+)`[^|]*\| ([^|]+) \|", read("docs/settings.md"), re.M))
    defaults = {field.validation_alias: field.default for field in Settings.model_fields.values()}
    assert rows.keys() == defaults.keys()
    for name, default in defaults.items():
        assert "`" not in rows[name] if default is None else rows[name].lower() == f"`{default}`".lower()


def test_the_tools_page_lists_every_outcome():
    listed = set(re.findall(r"`([a-z_]+)`", read("docs/tools.md")))
    assert {outcome.word for outcome in Outcome} | {"app_down", "app_timeout"} <= listed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_inside_the_project_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", read(page)):
        target = read(page.parent / path if path else page)
        headings = [re.sub(r"[^\w -]", "", line).lower() for line in re.findall(r"^#+ (.*)", target, re.M)]
        assert not anchor or anchor in [heading.replace(" ", "-") for heading in headings]


def test_both_readmes_have_the_same_code_links_and_sections():
    def skeleton(text):
        code = re.findall(r"(?s)```.*?```|`[^`]+`", re.sub(r" +# .*", "", text))
        return set(code), re.findall(r"\]\((docs/[^)]+)\)", text), text.count("\n## "), text.count("\n|")

    assert skeleton(read(READMES[0])) == skeleton(read(READMES[1]))


@pytest.mark.anyio
async def test_the_readmes_transcript_is_what_the_service_says(service, fake):
    fake.ask("set", demo=True)
    transcript = re.findall(r"^`(\w+) (\{.*?\})`\n\n```text\n(.*?)\n```", read("README.md"), re.M | re.S)
    assert [tool for tool, _, _ in transcript] == ["search", "fetch"]
    for tool, arguments, text in transcript:
        answer = await Client(service.url).call(tool, json.loads(arguments))
        assert re.sub("(?<=Today is )[0-9-]+", "2026-12-26", answer.text) == text
    fake.ask("reset")
