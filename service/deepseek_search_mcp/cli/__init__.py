"""The commands. They speak to people, and have no rule of their own."""
