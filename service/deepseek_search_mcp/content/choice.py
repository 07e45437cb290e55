"""Fills one budget of characters with the best units of a pool, and joins them with their gaps marked."""

from .pool import OMITTED_KEY, Pool

GAP = "[…]"
_INTRODUCES = (":\n", "：\n")
_LONGEST_TABLE = 60  # In rows. A row further down comes without its header.


class Choice:
    """`line_cost` is what the caller adds to each line, and `page_cost` what it adds before a hit's page text."""

    def __init__(self, pool: Pool, line_cost: int = 0, page_cost: int = 0) -> None:
        self._pool = pool
        self._line_cost = line_cost
        self._page_cost = page_cost
        self._gap_cost = len(GAP) + 1 + line_cost
        # Units that are never shown: the text that a hit repeats from another.
        self._hidden = {
            index
            for hit in pool.hits
            if hit.repeats is not None
            for index in range(hit.summary.start, hit.page.stop)
            if pool.hit_of[pool.original[index]] != pool.hit_of[index]
        }
        self._chosen: set[int] = set()
        self._told: set[int] = set()  # The originals of the chosen units.
        self._room = 0
        self._spans = [span for hit in pool.hits for span in (hit.summary, hit.page) if span]
        self._firsts, self._lasts = {span.start for span in self._spans}, {span[-1] for span in self._spans}

    def fill(self, room: int) -> None:
        """Each hit first gets its best unit, and then all compete."""
        pool, gap, spans = self._pool, self._gap_cost, self._spans
        fixed = (1 + self._line_cost) * len(spans) + self._page_cost * sum(bool(hit.page) for hit in pool.hits)
        units = pool.units
        hidden = sum(gap * (index - 1 not in self._hidden) - self._cost(units[index]) for index in self._hidden)
        whole = sum(map(len, units)) + fixed + hidden + gap * len(self._hidden & self._firsts)
        if whole <= room and whole + self._line_cost * "".join(units).count("\n") <= room:
            self._chosen = set(range(len(pool.units))) - self._hidden
            return
        self._room = room - fixed - gap * len(spans)
        order = sorted(range(len(pool.units)), key=pool.scores.__getitem__, reverse=True)
        share = self._room // len(pool.hits)
        waiting = {number for number, hit in enumerate(pool.hits) if hit.repeats is None and (hit.summary or hit.page)}
        for index in order:
            if not waiting:
                break
            if pool.hit_of[index] in waiting and len(units[index]) <= share and self._add(index):
                waiting.remove(pool.hit_of[index])
        for index in order:
            if len(units[index]) <= self._room + gap and index not in self._chosen:
                self._add(index)

    def text(self, span: range) -> str:
        """It is empty only if the span is."""
        units, chosen = self._pool.units, self._chosen
        parts: list[str] = []
        for index in span:
            if index in chosen:
                parts.append(units[index])
            elif index + 1 in chosen or index == span[-1]:  # What follows the gap starts a line if it did before.
                parts.append(GAP + ("\n" if units[index].endswith("\n") else " "))
        return "".join(parts).rstrip()

    def _cost(self, unit: str) -> int:
        return len(unit) + self._line_cost * unit.count("\n")

    def _add(self, index: int) -> bool:
        pool, chosen = self._pool, self._chosen
        if not self._is_new(index):
            return False
        unit = pool.units[index]
        wanted = [*self._table_header(index), index] if "|" in unit else [index]
        if (unit[0] == "#" or unit.endswith(_INTRODUCES)) and index not in self._lasts and self._is_new(index + 1):
            wanted.append(index + 1)  # A heading says little by itself.
        cost, added = 0, []
        for each in wanted:
            if each not in chosen:
                # It splits a gap in two, shortens one, or closes one.
                sides = (each not in self._firsts and each - 1 not in chosen) + (
                    each not in self._lasts and each + 1 not in chosen
                )
                cost += self._cost(pool.units[each]) + (sides - 1) * self._gap_cost
                chosen.add(each)
                added.append(each)
        if cost > self._room:
            chosen.difference_update(added)
            return False
        self._room -= cost
        self._told.update(map(pool.original.__getitem__, added))
        return True

    def _is_new(self, index: int) -> bool:
        pool = self._pool
        return index not in self._hidden and pool.original[index] not in self._told and pool.keys[index] != OMITTED_KEY

    def _table_header(self, row: int) -> list[int]:
        keys, first = self._pool.keys, row
        while first not in self._firsts and b"|" in keys[first - 1] and row - first < _LONGEST_TABLE:
            first -= 1
        return [first, first + 1] if first + 1 < row and not keys[first + 1].strip(b"|-:") else []
