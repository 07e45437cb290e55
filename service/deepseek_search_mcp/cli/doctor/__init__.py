"""The `doctor` command. Each finding is one line, which says how to fix it if it is a problem."""
