"""The window, slots, queue, pacing, budgets and ledger, in Redis. docs/limits.md explains the design."""
