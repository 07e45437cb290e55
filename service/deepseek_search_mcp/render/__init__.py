"""Pure functions that turn typed results into the text that a model reads."""
