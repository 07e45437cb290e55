"""Waiting for a state, and finding ports."""

import asyncio
import itertools
import os
import socket
import time

PATIENCE = 30  # only reached by a failing test

# Below the range that the system hands to clients, and a block for each pytest process.
_FIRST = 12000 + 2000 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw8")[2:]) % 18000
_PORTS = itertools.cycle([_FIRST + (os.getpid() * 97 + n) % 2000 for n in range(2000)])


def free_port():
    for port in itertools.islice(_PORTS, 2000):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise RuntimeError("no free port")


def listening(port, host="127.0.0.1"):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def wait_for(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the state never came"
        time.sleep(0.02)
    return result


async def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the state never came"
        await asyncio.sleep(0.02)
    return result
