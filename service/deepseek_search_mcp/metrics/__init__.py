"""Prometheus metrics. Every label is a profile's name or a word from a closed set."""
