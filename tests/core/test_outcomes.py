import re

import pytest

from deepseek_search_mcp.api.mcp import errors as mcp
from deepseek_search_mcp.api.mcp.message import Message
from deepseek_search_mcp.api.tavily import errors as tavily
from deepseek_search_mcp.core.errors import ServiceError
from deepseek_search_mcp.core.outcomes import Outcome

ALL = list(Outcome)
BEFORE_A_TOOL = set(ALL[ALL.index(Outcome.NOT_FOUND) :])
ONLY_MCP = {Outcome[name] for name in ("BAD_ENVELOPE", "BAD_VERSION", "UNKNOWN_METHOD", "UNKNOWN_TOOL", "BAD_PARAMS")}


def error(outcome):
    return ServiceError(outcome, **dict.fromkeys(set(re.findall(r"\{(\w+)", outcome.text)), 1))


@pytest.mark.parametrize("outcome", Outcome)
def test_no_message_makes_hermes_replay_a_call_or_gets_scrubbed(outcome):
    text = mcp.TEXTS.get(outcome, outcome.text)
    assert not re.search(r"connection closed|session expired|broken pipe|end of file|Bearer \w|\w=", text, re.I)
    assert len(text) < 300


def test_mcp_has_a_status_or_a_tool_result_for_every_outcome():
    assert mcp.STATUSES.keys() == BEFORE_A_TOOL | {Outcome.RATE_LIMITED}
    for outcome in set(ALL) - BEFORE_A_TOOL:
        response = mcp.error_response(error(outcome), Message(1, "tools/call", {}))
        assert (response.status, b'"isError":' in response.body) == (200, True)


def test_tavily_has_a_status_for_every_error_that_it_can_meet():
    assert tavily.STATUSES.keys() == {outcome for outcome in ALL if outcome.is_error} - ONLY_MCP


def test_each_api_names_only_its_own_fields():
    assert not re.search("need_content|raw_content|JSON-RPC|tools/", " ".join(outcome.text for outcome in ALL))
    assert mcp.TEXTS[Outcome.PAGE_UNREADABLE].endswith("Try another source, or search for it with need_content.")
    assert tavily.TEXTS[Outcome.PAGE_UNREADABLE].endswith("search for it with include_raw_content.")
