from deepseek_search_mcp.api.mcp.catalog import catalog
from deepseek_search_mcp.auth.profiles import Profile
from deepseek_search_mcp.config.settings import Settings


def test_schemas_are_flat_and_descriptions_teach():
    search, fetch = catalog(Settings.load({}), Profile("alice"))
    for tool, required in ((search, "query"), (fetch, "url")):
        assert (tool.annotations.readOnlyHint, tool.outputSchema) == (True, None)
        assert tool.inputSchema["required"] == [required]
        for rules in tool.inputSchema["properties"].values():
            assert rules["type"] in ("string", "integer", "boolean")
            assert rules.keys() <= {"type", "description", "minimum", "maximum", "enum"}
    assert all(words in str(search) for words in ("site:", "after:2026-01-31", "128", "costs money"))
    assert all(words in str(fetch) for words in ("PDF", "page's language", "each further offset"))
