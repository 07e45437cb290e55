"""Stands in for `docker` in the tests of ops/setup and ops/ctl: it runs the container's command on this host.

So those tests show what the scripts do and ask for, not that an engine accepts it. Only root can take the user
that is asked for; anyone else stays as they are, and keeps their own group.
"""

import json
import os
import sys

arguments = sys.argv[1:]
with open("docker-calls", "a") as calls:
    calls.write(json.dumps(arguments) + "\n")
user = arguments[arguments.index("--user") + 1]
os.chdir("secrets")
if arguments[0] == "compose":
    from deepseek_search_mcp.cli.main import main

    os.environ["MCP_TOKENS_FILE"] = "mcp_tokens.json"
    service = next(index for index, word in enumerate(arguments) if word in ("ctl", "outside"))
    sys.argv[1:] = arguments[service + 1 :]
    main()
script = arguments[-1]
if os.getuid() == 0:
    uid, gid = map(int, user.split(":"))
    os.setgroups([])
    os.setgid(gid)
    os.setuid(uid)
else:
    script = script.replace(":65532", "")
os.execv("/bin/sh", ["sh", "-ec", script])
