"""The optional cache: it keeps results for a while, and lets identical calls share one request."""
