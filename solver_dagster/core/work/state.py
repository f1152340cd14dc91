"""What the lifecycle goes by: what was asked for, a kind's limits, and what the ledger holds."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import BaseModel

from solver_dagster.core.errors import BadInput, SolverError, ToolMissing, Unavailable, WorkFailed
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.models import off_peak
from solver_dagster.core.models.client import NEEDS_THE_OWNER, NO_QUOTA, QUOTA_SPENT, RETIRED

WAITS = (QUOTA_SPENT, off_peak.REASON)
_NO_MODEL = (RETIRED, NO_QUOTA, *NEEDS_THE_OWNER)

Cause = Literal["wait", "outage", "setup", "failure", "crash"]
"""A wait was foreseen, an outage passes by itself, and only the owner can mend the setup."""

Interruption = Literal["cancel", "shutdown", "crash"]


class NotReady(WorkFailed):
    """A step was started without what the ones before it leave. That is no outcome of the work."""

    reason = "not_ready"


class NotDue(Unavailable):
    """A run that started by itself found that it is not wanted any more."""

    reason = "not_due"


@dataclass(frozen=True)
class Intent:
    """What a run was asked to do, and by whom."""

    by_itself: bool = False
    dry_run: bool = False
    why_stopped: Callable[[], Interruption] = lambda: "crash"
    """Asked when the run ends before the work does."""
    stop_if_cancelled: Callable[[], None] = lambda: None
    """Interrupts the run, as Terminate does, if a person has called it off."""


@dataclass(frozen=True)
class Policy:
    """A kind's limits. Each pause before a retry is twice the last."""

    first_pause: timedelta = timedelta(minutes=15)
    longest_pause: timedelta = timedelta(minutes=15)
    tries: int = 3
    """After so many failures in a row a person is told, and recurring work loses its turn."""
    tell_at_once: tuple[str, ...] = ("setup",)
    """The causes, and the reasons of errors, that a person is told of the first time."""
    recurs: bool = False
    wait_for_lease: timedelta = timedelta()


class State(BaseModel):
    """The lifecycle's keys in the `data` of a row of work."""

    failures: int = 0
    """In a row, of any cause but a wait."""
    deferrals: int = 0
    """Those of the failures that were outages of unknown length."""
    crashes: int = 0
    dry_run: bool = False
    is_asked_for: bool = False
    """Whether a person began this turn, rather than a sensor or a schedule."""
    owes_real_run: bool = False
    """A dry run came in between while a real run was waiting to go on."""
    waits_under: str | None = None
    """A fingerprint of the settings under which it was deferred, or failed for its setup."""
    begun_at: datetime | None = None
    put_off_at: datetime | None = None
    """When this turn first had to wait."""
    settled_at: datetime | None = None
    """When the last run began that used up its turn. One that is to be retried does not."""
    settled_before: datetime | None = None

    @classmethod
    def of(cls, work: Work | None) -> Self:
        return cls.model_validate(work.data) if work else cls()

    def last_turn(self, now: datetime) -> datetime | None:
        turns = (self.settled_at, self.settled_before)
        return next((turn for turn in turns if turn and not is_ahead(turn, now)), None)


def is_ahead(moment: datetime, now: datetime) -> bool:
    """Whether a past event was timed by a clock that has been put back since."""
    return moment > now + timedelta(minutes=5)


def without_reason(detail: str, reason: str | None) -> str:
    """For where the reason is shown too. A message may begin with it, to stand on its own."""
    return detail.removeprefix(f"{reason}: ")


def cause_of(error: SolverError) -> Cause:
    if isinstance(error, BadInput | ToolMissing) or error.reason in _NO_MODEL:
        return "setup"
    if isinstance(error, Unavailable):
        return "wait" if error.reason in WAITS else "outage"
    return "failure" if isinstance(error, WorkFailed) else "crash"
