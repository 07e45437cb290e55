"""The commands for operators. They contain no rules of their own."""
