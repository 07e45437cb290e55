"""The obvious FastMCP server: no tokens, limits or ledger.  Arguments: typed|plain PORT UPSTREAM_URL KEY"""

import sys

import httpx
from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel

kind, port, upstream, key = sys.argv[1:]
mcp = FastMCP("baseline", port=int(port), stateless_http=True, json_response=True, log_level="ERROR")
client = httpx.AsyncClient(base_url=upstream, headers={"Authorization": f"Bearer {key}"}, trust_env=False)


class Hit(BaseModel):
    title: str
    url: str
    site_name: str | None
    authority: int
    date: str | None
    summary: str


class Hits(BaseModel):
    results: list[Hit]


async def typed(query: str, count: int = 10) -> Hits:
    response = await client.post("/v1/tools/search", json={"query": query, "count": count})
    return Hits.model_validate_json(response.content)


async def plain(query: str, count: int = 10) -> str:
    response = await client.post("/v1/tools/search", json={"query": query, "count": count})
    return "\n\n".join(f"{hit['title']}\n{hit['url']}\n{hit['summary']}" for hit in response.json()["results"])


mcp.add_tool({"typed": typed, "plain": plain}[kind], name="search", structured_output=kind == "typed")
mcp.run("streamable-http")
