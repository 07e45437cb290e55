"""A typed client for DeepSeek's API, and the quirks of its wire format."""
