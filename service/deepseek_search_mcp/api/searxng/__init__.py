"""The SearXNG adapter, for the built-in web search of chat and agent apps. It is off by default."""
