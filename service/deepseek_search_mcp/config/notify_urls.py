"""The receivers of alerts. Apprise is imported only here and only on demand, because it takes a second and 25 MB."""

import logging
import re
from typing import TYPE_CHECKING

from pydantic import SecretStr

from .secret import ConfigError

if TYPE_CHECKING:
    from apprise import Apprise


# Apprise's form for each webhook address, as it is pasted from the bot's settings.
_WEBHOOKS = {
    "feishu": r"open\.feishu\.cn/open-apis/bot/v2/hook/",
    "lark": r"open\.larksuite\.com/open-apis/bot/v2/hook/",
    "dingtalk": r"oapi\.dingtalk\.com/robot/send\?access_token=",
    "wecombot": r"qyapi\.weixin\.qq\.com/cgi-bin/webhook/send\?key=",
}


def apprise_form(url: str) -> str:
    for scheme, start in _WEBHOOKS.items():
        if pasted := re.fullmatch(rf"(?i)https://{start}([\w-]+)/?(?:[?&](.*))?", url):
            return f"{scheme}://{pasted[1]}/?{pasted[2] or ''}".removesuffix("?")
    return url


def load_receivers(urls: SecretStr | None) -> "list[Apprise]":
    """One for each URL, so that a slow or dead receiver does not affect the others."""
    if not urls:
        return []
    from apprise import Apprise, AppriseAsset
    from apprise.utils.parse import parse_urls

    logging.getLogger("apprise").disabled = True  # Its messages quote the URLs.
    lines = (line for line in urls.get_secret_value().splitlines() if not line.lstrip().startswith("#"))
    found: list[str] = parse_urls(list(lines))  # type: ignore[no-untyped-call]
    receivers = [Apprise(apprise_form(url), asset=AppriseAsset(async_mode=False)) for url in found]
    for position, receiver in enumerate(receivers or [Apprise()], 1):
        if not receiver:
            raise ConfigError(
                f"MCP_NOTIFY_URLS: Apprise does not accept URL number {position}; use its form for your service, "
                "such as ntfys://HOST/TOPIC or jsons://HOST/PATH, or a webhook address of Feishu, DingTalk or WeCom."
            )
    return receivers
