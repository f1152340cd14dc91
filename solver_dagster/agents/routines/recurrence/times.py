"""From a rule's local times to moments, across changes of the clocks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from heapq import merge
from itertools import islice

from solver_dagster.agents.routines.recurrence.rule import DAY, Rule, seconds_of

HORIZON = timedelta(days=200 * 365)
"""Long enough to hold five Mondays that fall on 29 February."""

_ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Recurrence:
    rule: Rule
    zone: tzinfo
    start: datetime | None
    """In `zone`. The rule gives no time before it, and `count` counts from it."""
    count: int | None
    until: datetime | None
    added: frozenset[datetime]
    excluded: frozenset[datetime]
    excluded_days: frozenset[date]
    further: tuple["Recurrence", ...] = ()
    """One for each `RRULE` line after the first, with its own `count` and `until`."""

    def upcoming(self, after: datetime, how_many: int) -> list[datetime]:
        return list(islice(self.between(after, after + HORIZON), how_many))

    def between(self, after: datetime, through: datetime) -> Iterator[datetime]:
        """The times later than `after`, up to and including `through`, in the rule's zone."""
        previous, end = int(after.timestamp()), int(through.timestamp())
        excluded = {moment.timestamp() for moment in self.excluded}
        added = sorted(int(moment.timestamp()) for moment in self.added)
        ruled = [each._epoch_seconds(previous, end) for each in (self, *self.further)]
        for second in merge(*ruled, added):
            if second > end:
                return
            moment = datetime.fromtimestamp(second, self.zone)
            if second > previous and second not in excluded:
                previous = second
                if moment.date() not in self.excluded_days:
                    yield moment

    def _epoch_seconds(self, after: int, through: int) -> Iterator[int]:
        if self.until:
            through = min(through, int(self.until.timestamp()))
        # A time that the clocks skipped just before midnight fires on the next day.
        first = datetime.fromtimestamp(after, self.zone).date() - _ONE_DAY
        last = datetime.fromtimestamp(through, self.zone).date()
        for day, times in self._counted_days(first, last):
            base, offsets = self._on_the_timeline(day, times)
            lowest, beyond = (bisect_right(offsets, end - base) for end in (after, through))
            yield from (base + offsets[index] for index in range(lowest, beyond))

    def _counted_days(self, first: date, last: date) -> Iterator[tuple[date, Sequence[int]]]:
        if self.start is None:
            yield from self.rule.days(first, last)
            return
        begins, left = self.start.date(), self.count
        for day, times in self.rule.days(begins if left else max(begins, first), last):
            if day == begins:
                times = times[bisect_left(times, seconds_of(self.start)) :]
            if day >= first:
                yield day, times[:left]
            if left is not None and (left := left - len(times)) <= 0:
                return

    def _on_the_timeline(self, day: date, times: Sequence[int]) -> tuple[int, Sequence[int]]:
        """An epoch second and the offsets from it.

        As RFC 5545 has it, a time that the clocks skip is read with the offset before the gap, and
        one that they repeat is the first of the two. That is how Python reads them, too.
        """
        midnight = datetime.combine(day, time(), self.zone)
        base = int(midnight.timestamp())
        if (midnight + _ONE_DAY).timestamp() - base == DAY:
            return base, times
        return 0, sorted({int((midnight + timedelta(seconds=t)).timestamp()) for t in times})


@lru_cache(maxsize=4096)
def next_time(recurrence: Recurrence, after: datetime) -> datetime | None:
    """In UTC. It is remembered, since a rule that seldom fires takes long to search."""
    return next((time.astimezone(UTC) for time in recurrence.upcoming(after, 1)), None)
