import re

import pytest

from deepseek_search_mcp.core.outcomes import Outcome


@pytest.mark.parametrize("outcome", Outcome)
def test_no_message_makes_hermes_replay_a_call_or_gets_scrubbed(outcome):
    assert not re.search(r"connection closed|session expired|broken pipe|end of file|Bearer \w|\w=", outcome.text, re.I)
    assert len(outcome.text) < 300
