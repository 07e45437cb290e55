"""Results kept for a while, and identical calls that share one request. Off by default."""
