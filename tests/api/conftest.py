import pytest

from tests.support.tavily import Tavily


@pytest.fixture
def tavily(app):
    return lambda tokens=None, **settings: Tavily(app(tokens, MCP_TAVILY_API="true", **settings))
