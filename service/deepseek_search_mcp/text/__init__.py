"""Pure functions from results to the text that a model reads."""
