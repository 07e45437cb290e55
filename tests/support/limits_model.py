"""The rules of docs/limits.md in plain Python, for comparison with the Lua."""

from collections import Counter, namedtuple

LEASE, OFFER, HEARTBEAT, PACE, DONE = 8000, 3000, 2000, 1100, 120_000
TOOLS = ("search", "fetch")


class Call(namedtuple("Call", "worker serial tool cap profile")):
    def __str__(self):
        return " ".join(map(str, self))


class Breaker:
    failures, pause, until, probe = 0, 0, 0, None


class Model:
    def __init__(self, slots, qps, threshold):
        self.threshold, self.breakers = threshold, {tool: Breaker() for tool in TOOLS}
        self.slot_count, self.qps = slots, dict(zip(TOOLS, qps, strict=True))
        self.now = 1_800_000_000_000
        self.slots, self.offers, self.queue, self.sent_at = {}, set(), [], {}
        self.turns, self.alive_until, self.done, self.records = [], {}, {}, {}
        self.calls, self.cost, self.windows = Counter(), Counter(), {}
        self.group_cost = Counter()

    def window(self, profile, request, limit):
        recent = {key: time for key, time in self.windows.get(profile, {}).items() if time >= self.now - 60_000}
        if request in self.windows.get(profile, {}):
            return 0
        if len(recent) >= limit:
            return sorted(recent.values())[-limit] + 60_001 - self.now
        self.windows[profile] = recent | {request: self.now}
        return 0

    def admit(self, call, day, price, budgets, group):
        if call in self.records:
            return "admitted"
        if call in self.done:
            return "already_settled"
        self._reap()
        for budget in budgets:
            if self.spent(budget) + price > budget.limit:
                self._withdraw(call)
                self._dispatch()
                return "over_budget"
        breaker = self.breakers[call.tool]
        if breaker.pause and (self.now < breaker.until or breaker.probe in self.slots):
            self._withdraw(call)
            self._dispatch()
            return "breaker_open"
        if call not in self.offers:
            if not self.queue and self._tool_has_room(call.tool) and self._profile_has_room(call):
                self.turns.append(call.profile)
            else:
                self.alive_until[call.worker] = self.now + HEARTBEAT
                self.queue += [] if call in self.queue else [call]
                self._dispatch()
                if call not in self.offers:
                    return "waiting"
        self.offers.discard(call)
        breaker.probe = call if breaker.pause else None
        self.slots[call], self.sent_at[call], self.records[call] = self.now + LEASE, self.now, (day, price, group)
        self.calls[day, call.profile, "unknown"] += 1
        self.cost[day, call.profile] += price
        self.group_cost[day, group] += price * bool(group)
        return "admitted"

    def spent(self, budget):
        period = str(budget.day)[: 7 if budget.period == "monthly" else 10]
        costs = self.group_cost if budget.scope == "group" else self.cost
        return sum(cost for (day, name), cost in costs.items() if day.startswith(period) and budget.owner in ("", name))

    def settle(self, call, billing, health):
        self._withdraw(call)
        self.done = {other: end for other, end in self.done.items() if end > self.now} | {call: self.now + DONE}
        if call in self.records:
            day, price, group = self.records.pop(call)
            self.group_cost[day, group] -= price * (billing == "free" and bool(group))
            self.calls[day, call.profile, "unknown"] -= 1
            self.calls[day, call.profile, billing] += 1
            self.cost[day, call.profile] -= price * (billing == "free")
            self._record_health(call, health)
        self._reap()
        self._dispatch()

    def tick(self, worker, renewed):
        self._reap()
        forgotten = self.alive_until.get(worker, 0) <= self.now
        self.alive_until[worker] = self.now + HEARTBEAT
        self.slots |= {call: self.now + LEASE for call in renewed if call not in self.done}
        self._dispatch()
        return forgotten, {str(call) for call in self.offers if call.worker == worker}

    def _record_health(self, call, health):
        breaker = self.breakers[call.tool]
        if health == "up":
            self.breakers[call.tool] = Breaker()
        elif health == "down":
            breaker.failures += 1
            if breaker.probe == call or (not breaker.pause and 0 < self.threshold <= breaker.failures):
                breaker.pause = min(2 * breaker.pause, 30_000) or 2000
                breaker.until = self.now + breaker.pause

    def _withdraw(self, call):
        self.queue = [other for other in self.queue if other != call]
        self.slots.pop(call, None)
        if call in self.offers:
            self.offers.remove(call)
            del self.sent_at[call]

    def _reap(self):
        for call in [call for call, end in self.slots.items() if end <= self.now]:
            self._withdraw(call)

    def _tool_has_room(self, tool):
        paced = sum(call.tool == tool and time > self.now - PACE for call, time in self.sent_at.items())
        fetches = sum(call.tool == "fetch" for call in self.slots)
        return (
            len(self.slots) < self.slot_count
            and not 0 < self.qps[tool] <= paced
            and (tool == "search" or fetches < max(1, self.slot_count - 1))
        )

    def _profile_has_room(self, call):
        return not 0 < call.cap <= sum(other.profile == call.profile for other in self.slots)

    def _last_turn(self, profile):
        return max((number for number, name in enumerate(self.turns) if name == profile), default=-1)

    def _first_in_line(self, tool):
        waiting = [call for call in self.queue if call.tool == tool]
        passed = set()
        for call in sorted(waiting, key=lambda call: (self._last_turn(call.profile), call.profile)):
            if call.profile in passed:
                continue
            if self.alive_until[call.worker] <= self.now:
                self.queue.remove(call)
            elif self._profile_has_room(call):
                return call
            else:
                passed.add(call.profile)
        return None

    def _dispatch(self):
        while heads := [call for tool in TOOLS if self._tool_has_room(tool) and (call := self._first_in_line(tool))]:
            call = min(heads, key=lambda call: (self._last_turn(call.profile), self.queue.index(call)))
            self.queue.remove(call)
            self.turns.append(call.profile)
            self.offers.add(call)
            self.slots[call] = self.sent_at[call] = self.now + OFFER
