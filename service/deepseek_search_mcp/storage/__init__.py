"""Connections to Redis, Lua scripts and key names. This package does not know what the keys mean."""
