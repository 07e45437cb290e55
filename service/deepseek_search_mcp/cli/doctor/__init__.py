"""The `doctor` command. Each finding is one line, with its hint if it needs one."""
