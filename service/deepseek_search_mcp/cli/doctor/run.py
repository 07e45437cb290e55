"""Which checks run, and how they are shown."""

import asyncio
from collections.abc import AsyncIterator, Mapping

from ...auth.credentials import check_all
from ...config.settings import Settings
from ..client_config import check_url
from ..remote import own_token
from .account import check_account
from .finding import Finding, problem
from .live import check_live
from .notify import send_test_alert
from .outside import check_deployment
from .refusals import check_refusals
from .setup import check_setup
from .stores import check_stores


def run(environ: Mapping[str, str], url: str | None, live: bool, notify: bool, quiet: bool) -> bool:
    """Whether all is well."""
    deployment = (check_url(url), own_token(environ)) if url else None

    async def show() -> bool:
        well = True
        async for level, text in _findings(environ, deployment, live, notify):
            well &= level != "FAULT"
            if level == "FAULT" or not quiet:
                print(f"{level:<5} {text}", flush=True)
        return well

    return asyncio.run(show())


async def _findings(
    environ: Mapping[str, str], deployment: tuple[str, str] | None, live: bool, notify: bool
) -> AsyncIterator[Finding]:
    if deployment:
        for finding in await check_deployment(*deployment, Settings.check(environ)[0]):
            yield finding
        if not (live or notify):
            return
    settings, credentials, errors = check_all(environ)
    for finding in check_setup(environ, settings, credentials, errors):
        yield finding
    async for finding in check_stores(environ, settings):
        yield finding
    for finding in await check_refusals(settings, credentials):
        yield finding
    # After a bad address, the default would be used. The key must not go anywhere that the operator did not intend.
    if credentials.api_key and not any(text.startswith("DEEPSEEK_BASE_URL") for text in errors):
        for finding in await check_account(settings, credentials):
            yield finding
    if notify and not any(text.startswith("MCP_NOTIFY_URLS") for text in errors):
        for finding in send_test_alert(settings):
            yield finding
    if live and errors:
        yield problem("--live: nothing was sent; fix the settings first.")
    elif live:
        async for finding in check_live(settings, credentials):
            yield finding
