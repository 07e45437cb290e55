"""Runs in a container: the fake as https://api.deepseek.com, with its controls on plain port 8000."""

import asyncio
import logging
import ssl

from aiohttp import web

from deepseek_search_mcp.fake.server import Fake


async def serve():
    logging.disable()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain("/fake/server.pem")
    runner = web.AppRunner(Fake().application(), access_log=None)
    await runner.setup()
    await web.TCPSite(runner, port=8000).start()
    await web.TCPSite(runner, port=443, ssl_context=tls).start()
    await asyncio.Event().wait()


asyncio.run(serve())
