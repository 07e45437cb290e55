import asyncio

import pytest
from mcp import types

from deepseek_search_mcp.api.mcp.message import Message
from deepseek_search_mcp.api.mcp.sdk import SdkServer


@pytest.mark.anyio
async def test_a_transport_whose_request_was_cancelled_is_replaced_and_its_reply_goes_to_nobody():
    sdk = SdkServer()

    def answer(text):
        result = types.ServerResult(types.CallToolResult(content=[types.TextContent(type="text", text=text)]))
        return sdk.answer(Message(1, "tools/call", {}), {"name": "search"}, result)

    async with sdk.running():
        for turns in range(30):
            cancelled = asyncio.create_task(answer("private"))
            for _ in range(turns):
                await asyncio.sleep(0)
            cancelled.cancel()
            await asyncio.wait([cancelled])
        for reply in await asyncio.gather(*(answer("mine") for _ in range(20))):
            assert b"mine" in reply
