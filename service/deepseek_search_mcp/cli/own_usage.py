"""`usage --url`: a token holder's own usage, from the service."""

import asyncio
import json
import sys
from collections.abc import Mapping
from typing import Any, NoReturn

import httpx

from ..core.outcomes import Outcome
from .client_config import check_url
from .remote import own_token, remote_client, why_no_answer
from .table import table

_NOT_SERVED = "That URL does not serve usage. Check it, and ask the operator whether MCP_USAGE_API is true."


def run(environ: Mapping[str, str], url: str, as_json: bool) -> None:
    usage = asyncio.run(_ask(check_url(url), own_token(environ)))
    if as_json:
        print(json.dumps(usage, indent=2))
        return
    money, limits = usage["currency"], usage["limits"]
    group = f", in group {usage['group']}" if usage["group"] else ""
    print(f"Profile {usage['profile']}{group}.{' It is paused.' * usage['paused']}")
    print(f"The token expires at {usage['expires']}." if usage["expires"] else "The token does not expire.")
    for title, total in ("Today", usage["today"]), ("This month", usage["month"]):
        print(f"{title}: {total['calls']} {'call' if total['calls'] == 1 else 'calls'}, {money} {total['cost']}.")
    print(f"Limits: {limits['requests_per_minute']} requests a minute, {limits['max_concurrency']} calls at once.")
    lines = [
        [f"{each['scope']}, {each['period']}", f"{money} {each['left']}", f"{money} {each['budget']}", each["renews"]]
        for each in usage["budgets"]
    ]
    print(f"\n{table(['Budget'], ['Left', 'Of', 'Renews'], lines)}" if lines else "No budget applies.")


async def _ask(url: str, token: str) -> Any:
    try:
        async with remote_client(url, token) as http:
            response = await http.get(f"{url.rstrip('/')}/usage")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        _fail(why_no_answer(error))
    outcome = Outcome.from_word(response.headers.get("x-mcp-outcome", ""))
    if outcome in (None, Outcome.NOT_FOUND):
        _fail("The service is not answering. Try again shortly." if response.status_code >= 500 else _NOT_SERVED)
    if outcome is not Outcome.OK:
        _fail(response.json().get("detail", {}).get("error", _NOT_SERVED))
    return response.json()


def _fail(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    raise SystemExit(1)
