"""GET /usage: what a token's holder has spent and may still spend. It is free, and off by default."""

from ..auth.credentials import Credentials
from ..config.money import to_decimal_text
from ..config.settings import Settings
from ..core.budgets import Budget, Period
from ..core.context import RequestContext
from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from ..limits.ledger import Ledger
from ..limits.rate_limiter import RateLimiter
from .authentication import authenticate, bearer_token
from .errors import CALL_STATUSES, error_headers
from .request import HttpRequest
from .response import Response, to_json


class UsageEndpoint:
    def __init__(self, ledger: Ledger, rate_limiter: RateLimiter, credentials: Credentials, settings: Settings) -> None:
        self._ledger = ledger
        self._rate_limiter = rate_limiter
        self._credentials = credentials
        self._settings = settings

    async def handle(self, request: HttpRequest, context: RequestContext) -> Response:
        grant = authenticate(bearer_token(request), self._credentials, context)
        if request.method not in ("GET", "HEAD"):
            raise ServiceError(Outcome.BAD_METHOD)
        await self._rate_limiter.count_or_refuse(context, is_handshake=True)
        profile, settings = context.profile, self._settings
        totals, budgets = await self._ledger.own_usage(profile)
        today, month = ({"calls": totals[each][0], "cost": to_decimal_text(totals[each][1])} for each in Period)
        limits = {
            "requests_per_minute": profile.requests_per_minute or settings.requests_per_minute,
            "max_concurrency": min(settings.max_concurrency, profile.max_concurrency or settings.max_concurrency),
            "max_output_chars": profile.output_limit(settings.max_output_chars),
            "tools": sorted(profile.tools, reverse=True),
            "allowed_sites": sorted(profile.allowed_sites),
            "blocked_sites": sorted(profile.blocked_sites | (settings.blocked_sites or frozenset())),
        }
        document = {
            "profile": profile.name,
            "group": profile.group_name or None,
            "paused": profile.is_paused,
            "expires": grant.expires and grant.expires.isoformat(),
            "currency": settings.currency,
            "timezone": settings.timezone.key,
            "today": today,
            "month": month,
            "budgets": list(map(_budget, budgets)),
            "limits": limits,
        }
        return Response(Outcome.OK, 200, to_json(document))

    def error_response(self, error: ServiceError) -> Response:
        body = to_json({"detail": {"error": error.text}})
        return Response(error.outcome, CALL_STATUSES[error.outcome], body, error_headers(error, "GET, HEAD"))


def _budget(budget: Budget) -> dict[str, object]:
    money = {"budget": to_decimal_text(budget.limit), "left": to_decimal_text(budget.left)}
    return {
        "scope": budget.scope,
        "period": budget.period,
        **money,
        "renews": str(budget.period.next_start(budget.day)),
    }
