"""The two MCP tools: their schemas, their arguments, and the order of one call."""
