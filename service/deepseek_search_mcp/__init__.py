"""DeepSeek's search and fetch as an MCP service for a team. docs/development.md has the map."""

__version__ = "0.3.0"
