"""Decides when to alert. Every worker watches, and a claim in Redis makes sure that only one of them sends."""

import asyncio
import itertools
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cachetools import TTLCache

from ..auth.credentials import Credentials
from ..auth.profiles import TOOLS
from ..config.settings import Settings
from ..core.errors import ServiceError
from ..core.outcomes import Outcome
from ..deepseek.client import DeepSeekClient
from ..limits.activity import read_activity
from ..limits.store import NEARLY_FULL, LimitStore
from ..storage.errors import RedisUnavailable
from . import alert_texts as texts
from .alert_texts import Alert
from .budget_alerts import BudgetAlerts
from .events import RequestEvent
from .notifier import Notifier

POLL_SECONDS = 1.0
OUTAGE_SECONDS = 60.0
_POLLS_IN_A_SLOW_ROUND = 10  # For the checks that cost more, and whose answer changes slowly.
_POLLS_BETWEEN_LOOP_CHECKS = 3
_HOUR, _DAY = 3600, 86400
_EXPIRY_WARNING = timedelta(days=7)
_FAILURES_IN_AN_OUTAGE = 3  # At least, if the breaker has not opened.
_ACCOUNT_ALERTS = {Outcome.KEY_REFUSED: texts.KEY_REFUSED, Outcome.NO_BALANCE: texts.NO_BALANCE}


class Alerts:
    def __init__(
        self,
        notifier: Notifier,
        store: LimitStore,
        deepseek: DeepSeekClient,
        credentials: Credentials,
        settings: Settings,
        shared_folder: Path,
    ) -> None:
        """All workers of one replica share `shared_folder`. It holds the claim for Redis's own outage."""
        self._notifier = notifier
        self._store = store
        self._budgets = BudgetAlerts(store, settings)
        self._deepseek = deepseek
        self._credentials = credentials
        self._settings = settings
        self._redis_outage_claim = shared_folder / "redis-outage"
        self._redis_recovery = shared_folder / "redis-recovery"  # Its time is that of the last recovery.
        self._redis_down_since: float | None = None
        self._due: dict[str, tuple[Alert, int]] = {}  # By name: the alert, and how long its claim lasts.
        self._recently_claimed: TTLCache[str, bool] = TTLCache(100_000, 30)  # It saves round trips.
        self._invalid_files: set[str] = set()
        self._active: set[str] = set()  # The profiles that have called this worker since the last check for loops.
        self._last_good_call_started: float | None = None

    def observe(self, event: RequestEvent) -> None:
        """It does no I/O, because a request is waiting for it."""
        self._budgets.observe(event.stats.budgets)
        if event.stats.tool and self._settings.loop_alert_calls and event.outcome is not Outcome.PAUSED:
            self._active.add(event.profile)
        if event.outcome is Outcome.OK:
            self._last_good_call_started = time.time() - (event.stats.upstream_seconds or 0) - POLL_SECONDS
        self._observe_account(event.outcome)

    async def watch_service(self) -> None:
        registry = None
        for poll in itertools.count():
            await asyncio.sleep(POLL_SECONDS)
            is_slow_round = poll % _POLLS_IN_A_SLOW_ROUND == 0
            if is_slow_round or registry is not self._credentials.registry:
                registry = self._credentials.registry
                self._check_expiries()
            if await self._check_redis():
                with suppress(RedisUnavailable):
                    if is_slow_round:
                        await self._check_memory()
                    if poll % _POLLS_BETWEEN_LOOP_CHECKS == 0:
                        await self._check_loops()
                    await self._check_files()
                    await self._check_deepseek()
                    for name, alert in (await self._budgets.confirm()).items():
                        self._once(name, alert, 32 * _DAY)
                    await self._send_due()

    async def watch_balance(self) -> None:
        while self._settings.low_balance is not None:
            with suppress(RedisUnavailable):
                if await self._store.claim_alert("balance_check", _HOUR):
                    await self._check_balance()
            await asyncio.sleep(30 * POLL_SECONDS)

    def _once(self, name: str, alert: Alert, seconds: int = _DAY) -> None:
        """The alert is not sent again for that long, unless its claim is released because the problem is over."""
        if name not in self._recently_claimed:
            self._due.setdefault(name, (alert, seconds))

    async def _release(self, name: str, if_claimed_before: float | None = None) -> bool:
        was_claimed = await self._store.release_alert(name, if_claimed_before or time.time())
        if was_claimed or not if_claimed_before:
            self._recently_claimed.pop(name, None)
        return was_claimed

    async def _send_due(self) -> None:
        for name, (alert, seconds) in list(self._due.items()):
            if await self._store.claim_alert(name, seconds):
                self._notifier.send(alert)
            self._recently_claimed[name] = True
            del self._due[name]

    def _observe_account(self, outcome: Outcome) -> None:
        if alert := _ACCOUNT_ALERTS.get(outcome):
            self._once(alert.kind, alert)

    def _check_expiries(self) -> None:
        """Only a profile's longest-lived token counts. The others were replaced on purpose."""
        never, now = datetime.max.replace(tzinfo=UTC), datetime.now(UTC)
        ends: dict[str, datetime] = {}
        for grant in self._credentials.registry.grants.values() if self._credentials.registry else ():
            ends[grant.profile.name] = max(grant.expires or never, ends.get(grant.profile.name, now))
        for profile, end in ends.items():
            if now < end <= now + _EXPIRY_WARNING:
                alert = texts.token_expires(profile, end, self._settings)
                self._once(f"expiry:{end.timestamp():.0f}:{profile}", alert, 8 * _DAY)

    async def _check_redis(self) -> bool:
        if await self._store.is_ready():
            self._redis_down_since = None
            if self._redis_outage_claim.exists():
                self._redis_recovery.touch()
                with suppress(FileNotFoundError):
                    self._redis_outage_claim.unlink()
                    self._notifier.send(texts.REDIS_RECOVERED)
            return True
        self._redis_down_since = self._redis_down_since or time.time()
        with suppress(FileNotFoundError):  # Another worker has reconnected sooner, and reported the outage's end.
            self._redis_down_since = max(self._redis_down_since, self._redis_recovery.stat().st_mtime)
        if time.time() - self._redis_down_since >= OUTAGE_SECONDS:
            with suppress(FileExistsError):
                self._redis_outage_claim.touch(exist_ok=False)
                self._notifier.send(texts.REDIS_OUTAGE)
        return False

    async def _check_memory(self) -> None:
        if (share := await self._store.memory_share()) >= NEARLY_FULL:
            self._once("redis_nearly_full", texts.redis_nearly_full(share))

    async def _check_loops(self) -> None:
        active, self._active = self._active, set()
        for profile, activity in (await read_activity(self._store, active)).items() if active else ():
            if activity.calls >= (self._settings.loop_alert_calls or 0):
                self._once(f"loop:{profile}", texts.loop(profile, activity.calls), _HOUR)

    async def _check_files(self) -> None:
        invalid = {file for file, errors in self._credentials.errors.items() if errors}
        for file in invalid - self._invalid_files:
            self._once(f"invalid_file:{file}", texts.invalid_file(file))
        for file in self._invalid_files - invalid:
            await self._release(f"invalid_file:{file}")
        self._invalid_files = invalid

    async def _check_deepseek(self) -> None:
        if started := self._last_good_call_started:
            self._last_good_call_started = None
            for alert in _ACCOUNT_ALERTS.values():
                await self._release(alert.kind, started)
        for tool in TOOLS:
            state = await self._store.breaker(tool)
            failing_until = time.time() if state.is_open else state.last_failure
            is_outage = state.is_open or state.failures >= _FAILURES_IN_AN_OUTAGE
            if is_outage and failing_until - state.first_failure >= OUTAGE_SECONDS:
                self._once(f"outage:{tool}", texts.deepseek_outage(tool), 30 * _DAY)
            elif not state.failures and await self._release(f"outage:{tool}"):
                self._notifier.send(texts.deepseek_recovered(tool))

    async def _check_balance(self) -> None:
        try:
            balance = await self._deepseek.balance()
        except ServiceError as error:
            self._observe_account(error.outcome)
            return
        amount, threshold = balance.amounts.get(self._settings.currency), self._settings.low_balance
        if amount is not None and threshold is not None and amount < threshold:
            self._once("low_balance", texts.low_balance(amount, self._settings))
        else:
            await self._release("low_balance")
