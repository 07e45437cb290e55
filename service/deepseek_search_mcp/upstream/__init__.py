"""DeepSeek's API: its transport, its wire format and its quirks."""
