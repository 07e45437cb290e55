"""Serves on a free loopback port, prints the URL, and ends when its standard input closes."""

import argparse
import asyncio
import logging
import os
import sys

import uvloop
from aiohttp import web

from . import API_KEY
from .server import Fake


async def serve() -> None:
    logging.disable()  # an error's traceback could hold a query
    runner = web.AppRunner(Fake().application(), access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.to_thread(sys.stdin.read)
    os._exit(0)


argparse.ArgumentParser(description=__doc__, epilog=f"Its key is {API_KEY}").parse_args()
uvloop.run(serve())
