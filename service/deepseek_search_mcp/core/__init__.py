"""What `search` and `fetch` do, whatever protocol asked for them. Start with service.py."""
