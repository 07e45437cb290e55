"""A TCP proxy before Redis that can lose one reply after its command has run."""

import asyncio
import contextlib

from .waiting import free_port


class LossyProxy:
    def __init__(self, redis):
        self.port, self.redis_port = free_port(), redis.port
        self.url = redis.url.replace(f":{redis.port}/", f":{self.port}/")
        self.lose_reply_to = None  # bytes in the command
        self.lose_wake_ups = False
        self.delay = 0  # seconds before each reply
        self._connections = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._carry, "127.0.0.1", self.port)
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    async def _carry(self, from_app, to_app):
        self._connections.add(asyncio.current_task())
        from_redis, to_redis = await asyncio.open_connection("127.0.0.1", self.redis_port)
        doomed = False

        async def forward():
            nonlocal doomed
            while data := await from_app.read(65536):
                if self.lose_reply_to and self.lose_reply_to in data:
                    doomed, self.lose_reply_to = True, None
                to_redis.write(data)

        forwarding = asyncio.create_task(forward())
        with contextlib.suppress(asyncio.CancelledError, ConnectionError):
            while (data := await from_redis.read(65536)) and not doomed:
                await asyncio.sleep(self.delay)
                if not (self.lose_wake_ups and b"message" in data):
                    to_app.write(data)
        forwarding.cancel()
        to_app.close()
        to_redis.close()
