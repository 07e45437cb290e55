"""Which tools and sites a profile may use."""

from ..auth.profiles import Profile, Tool
from ..config.settings import Settings
from ..config.sites import covers, host_of
from .errors import ServiceError
from .outcomes import Outcome
from .requests import FetchRequest, SearchRequest


def check_tool(tool: Tool, profile: Profile) -> None:
    if profile.is_paused:
        raise ServiceError(Outcome.PAUSED)
    if tool not in profile.tools:
        raise ServiceError(Outcome.TOOL_NOT_ALLOWED, tool=tool)


def check_policy(request: SearchRequest | FetchRequest, profile: Profile, settings: Settings) -> None:
    check_tool(request.tool, profile)
    if isinstance(request, FetchRequest) and not site_is_allowed(request.url, profile, settings):
        raise ServiceError(Outcome.SITE_NOT_ALLOWED)


def site_is_allowed(url: str, profile: Profile, settings: Settings) -> bool:
    if not (profile.allowed_sites or profile.blocked_sites or settings.blocked_sites):
        return True
    host = host_of(url)
    if host is None or covers(profile.blocked_sites, host) or covers(settings.blocked_sites or frozenset(), host):
        return False
    return not profile.allowed_sites or covers(profile.allowed_sites, host)
