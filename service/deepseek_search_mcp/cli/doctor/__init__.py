"""The `doctor` command. Each finding is one line, with its cure if it needs one."""
