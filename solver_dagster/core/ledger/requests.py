"""Model requests and their tokens, summed for each model and quota day as they happen."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from sqlalchemy import BigInteger, Boolean, Column, ColumnElement, Date, Table, Text, func, select

from solver_dagster.core.ledger.database import Database
from solver_dagster.core.ledger.tables import metadata

_COUNTERS = ("requests", "answered", "input_tokens", "output_tokens", "thinking_tokens")
_NO_DAY = date(1970, 1, 1)
"""The quota day of the requests that count against no budget."""

model_requests = Table(
    "model_requests",
    metadata,
    Column("provider", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("quota_day", Date, primary_key=True),
    Column("off_peak", Boolean, primary_key=True),
    *(Column(name, BigInteger, nullable=False, default=0) for name in _COUNTERS),
    Column("refusal", Text),
)
_c = model_requests.c


class Meter(NamedTuple):
    """What a budget is kept for."""

    provider: str
    model: str
    quota_day: date


class Reading(NamedTuple):
    requests: int
    refusal: str | None
    """Why the provider turned the model down for the day, unless it has answered since."""


@dataclass(frozen=True)
class Totals:
    provider: str
    model: str
    off_peak: bool
    requests: int
    answered: int
    input_tokens: int
    output_tokens: int
    thinking_tokens: int


class Requests:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take(self, meter: Meter, *, off_peak: bool, limit: int | None) -> bool:
        """Counts a request that is about to be sent, unless `limit` of them already are."""
        with self._database.atomic():
            if limit is not None and self.read(meter).requests >= limit:
                return False
            self.add(meter, off_peak=off_peak, requests=1)
        return True

    def give_back(self, meter: Meter, *, off_peak: bool, was_sent: bool) -> None:
        """Takes an unanswered request out of its day's count. One that was sent stays in totals."""
        with self._database.atomic():
            self.add(meter, off_peak=off_peak, requests=-1)
            if was_sent:
                self.add(meter._replace(quota_day=_NO_DAY), off_peak=off_peak, requests=1)

    def add(self, meter: Meter, *, off_peak: bool, **counts: int) -> None:
        raised = {name: _c[name] + count for name, count in counts.items()}
        update = model_requests.update().where(*_is(meter), _c.off_peak == off_peak).values(raised)
        with self._database.atomic():
            if not self._database.write(update):
                first = model_requests.insert().values(**meter._asdict(), off_peak=off_peak)
                self._database.write(first.values(counts))

    def set_refusal(self, meter: Meter, refusal: str | None) -> None:
        self._database.write(model_requests.update().where(*_is(meter)).values(refusal=refusal))

    def read(self, meter: Meter) -> Reading:
        query = select(func.sum(_c.requests), func.max(_c.refusal)).where(*_is(meter))
        with self._database.connect() as connection:
            requests, refusal = connection.execute(query).one()
        return Reading(int(requests or 0), refusal)

    def totals(self) -> list[Totals]:
        group = (_c.provider, _c.model, _c.off_peak)
        sums = (func.sum(_c[name]).cast(BigInteger).label(name) for name in _COUNTERS)
        query = select(*group, *sums).group_by(*group).order_by(*group)
        return [Totals(**row) for row in self._database.rows(query)]


def _is(meter: Meter) -> list[ColumnElement[bool]]:
    return [_c[name] == value for name, value in meter._asdict().items()]
