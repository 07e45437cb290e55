"""HTTP: the routes, the checks on a request, and one adapter over the core for each protocol."""
