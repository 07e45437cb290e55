"""The settings, which are read from environment variables and checked at start."""
