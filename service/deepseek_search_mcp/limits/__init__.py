"""The rate limit, slots, queue, pacing, budgets and usage, kept in Redis. docs/limits.md explains the design."""
