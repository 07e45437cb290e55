"""Restricts a search by domain, by date and by the site policy.

A restriction becomes one of DeepSeek's operators if that fits into the query, and is otherwise applied to the hits.
Domains are applied to the hits in any case, because `site:` can leak.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta

from ..auth.profiles import Profile
from ..config.settings import Settings
from .language import language_code
from .policy import site_is_allowed
from .query import MAX_QUERY_CHARS, has_operator, shorten_query, with_operator
from .requests import FRESHNESS_DAYS, MAX_COUNT, SearchRequest
from .results import Dropped, Hit

_MOST_EXTRA_WITH_CONTENT = 20  # Many more hits with page text could pass the cap on a reply's size.


def _any_site(domains: Iterable[str]) -> str:
    return " OR ".join(f"site:{domain}" for domain in domains)


class Filters:
    def __init__(self, request: SearchRequest, profile: Profile, settings: Settings) -> None:
        self.was_shortened = False
        self._request = request
        self._settings = settings
        self._query = request.query
        self._needs_more_hits = False
        earliest = request.earliest
        if request.freshness and not has_operator(request.query, "after"):
            earliest = settings.today() - timedelta(days=FRESHNESS_DAYS[request.freshness])

        if request.include_domains and request.only_prefer_domains:
            self._needs_more_hits = True
        elif request.include_domains:
            self._add_included(_any_site(request.include_domains))
        if profile.allowed_sites and has_operator(self._query, "site"):
            self._needs_more_hits = True
        elif profile.allowed_sites:
            self._add(_any_site(sorted(profile.allowed_sites)))
        self._earliest = self._add_date("after", earliest)
        self._latest = self._add_date("before", request.latest)
        for domain in request.exclude_domains:
            self._add(f"-site:{domain}")
        code = request.language and language_code(request.language, request.query)
        if code and not has_operator(self._query, "lang"):  # It is only a preference, so hits are not checked.
            self._query = with_operator(self._query, f"lang:{code}") or self._query

    def upstream_request(self) -> SearchRequest:
        """More hits cost the same, and make up for those that will be dropped."""
        request = self._request
        most = _MOST_EXTRA_WITH_CONTENT if request.need_content else MAX_COUNT
        count = max(request.count, most) if self._needs_more_hits else request.count
        is_same = (self._query, count) == (request.query, request.count)
        return request if is_same else request.model_copy(update={"query": self._query, "count": count})

    def apply(self, hits: list[Hit], profile: Profile) -> tuple[list[Hit], Counter[Dropped]]:
        reasons = [self._reason_to_drop(hit, profile) for hit in hits]
        kept = [hit for hit, reason in zip(hits, reasons, strict=True) if not reason]
        if self._request.only_prefer_domains:
            kept.sort(key=lambda hit: not self._request.include_domains.cover(hit.url))
        return kept[: self._request.count], Counter(filter(None, reasons))

    def _reason_to_drop(self, hit: Hit, profile: Profile) -> Dropped | None:
        included, excluded = self._request.include_domains, self._request.exclude_domains
        if not site_is_allowed(hit.url, profile, self._settings):
            return Dropped.POLICY
        is_outside = included and not self._request.only_prefer_domains and not included.cover(hit.url)
        if is_outside or (excluded and excluded.cover(hit.url)):
            return Dropped.DOMAIN
        # Undated hits are dropped too, as DeepSeek's own operators do.
        is_in_period = hit.published and (self._earliest or date.min) <= hit.published <= (self._latest or date.max)
        return Dropped.DATE if (self._earliest or self._latest) and not is_in_period else None

    def _add(self, operator: str) -> bool:
        longer = with_operator(self._query, operator)
        self._query = longer or self._query
        self._needs_more_hits |= not longer
        return bool(longer)

    def _add_included(self, sites: str) -> None:
        """Without `site:`, the whole web's hits would be bought and dropped. That is worth half of the query."""
        room = MAX_QUERY_CHARS - len(sites) - 1
        if self._request.may_shorten and len(self._query) // 2 <= room < len(self._query.rstrip()) and room > 0:
            self._query, self.was_shortened = shorten_query(self._query, room), True
        self._add(sites)

    def _add_date(self, name: str, day: date | None) -> date | None:
        """Returns the day if it has to be applied to the hits."""
        if day and has_operator(self._query, name):
            self._needs_more_hits = True
            return day
        return day if day and not self._add(f"{name}:{day}") else None
