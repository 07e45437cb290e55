"""The MCP adapter: it turns JSON-RPC messages into calls of the core, and results into text."""
