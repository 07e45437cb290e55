"""Pure functions that clean page text, split it into sections and rank its passages."""
