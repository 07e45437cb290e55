"""The Tavily adapter: `/search` and `/extract`, for tools that call Tavily's API. It is off by default."""
