"""Serves a fake DeepSeek on a free loopback port, prints its URL, and ends when its standard input closes."""

import argparse
import asyncio
import logging
import os
import sys

import uvloop
from aiohttp import web

from . import API_KEY
from .process import FakeProcess
from .server import Fake


async def serve() -> None:
    logging.disable()  # an error's traceback could hold a query
    runner = web.AppRunner(Fake().application(), access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.to_thread(sys.stdin.read)
    os._exit(0)


def run_beside_fake(command: list[str], demo: bool) -> None:
    """Replaces this process with the command, which inherits the pipe that keeps the fake running."""
    fake = FakeProcess()
    fake.ask("set", demo=demo)
    assert fake.process.stdin
    os.set_inheritable(fake.process.stdin.fileno(), True)
    os.execvpe(command[0], command, os.environ | {"DEEPSEEK_BASE_URL": fake.url})


parser = argparse.ArgumentParser(description=__doc__, epilog=f"Its key is {API_KEY}")
parser.add_argument("--demo", action="store_true", help="with a command: serve the demo's pages")
parser.add_argument(
    "command", nargs=argparse.REMAINDER, help="run this with DEEPSEEK_BASE_URL set to the fake, and end with it"
)
if (given := parser.parse_args()).command:
    run_beside_fake(given.command, given.demo)
uvloop.run(serve())
