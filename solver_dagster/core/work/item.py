"""One piece of work, from due to its outcome: the lease, retries, crashes and telling a person.

A kind of work hands `WorkItem.drive` one function, which returns a `Conclusion` or raises an error
from `core/errors.py`. No code outside this module writes a work's row. Each change of the row is
one transaction, so a kill leaves either the state before or the one after.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypeVar

from pydantic_core import to_json

from solver_dagster.core import clock
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import BadInput, Busy, SolverError, Unavailable
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.models.client import NEEDS_THE_OWNER
from solver_dagster.core.models.off_peak import withdraw_questions
from solver_dagster.core.work.outlook import SCHEDULED, Notice, Outlook
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.core.work.state import (
    Intent,
    Interruption,
    NotDue,
    NotReady,
    Policy,
    State,
    cause_of,
    is_ahead,
    without_reason,
)
from solver_dagster.core.work.status import (
    CANCELLED,
    CRASHED,
    DEFERRED,
    FAILED,
    INTERRUPTED,
    Conclusion,
    Status,
)

MOST_CRASHES = 3
_COUNTS = {"failures", "deferrals", "crashes"}

Concluded = TypeVar("Concluded", bound=Conclusion | None)


@dataclass
class WorkItem:
    """A kind subclasses this, and overrides the methods above `work` as it needs."""

    ledger: Ledger
    key: WorkKey
    policy: Policy = field(default_factory=Policy)
    depends_on: object = None
    """The settings that can make it wait. An edit to them ends the wait."""
    lease: WorkKey | None = None
    """The lease that it shares with other work, if it has none of its own."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """What its row always holds. A `title` names it for people, where its key does not."""
    notice_key: str = ""
    group: str = ""
    hint: str = ""
    """What the reader of a notice can do next."""
    sensor: str = ""
    """The sensor that starts it when it is due."""
    _is_asked_for: bool | None = field(default=None, init=False)

    def scheduled_at(self, work: Work | None, now: datetime) -> datetime | None:
        """When the work is due, if no earlier run has left it unfinished."""
        return None

    def next_turn(self, now: datetime) -> datetime | None:
        """When recurring work is next due. A retry does not wait beyond that time."""
        return None

    def obstacle(self, work: Work | None, now: datetime) -> Outlook | None:
        """What keeps it from starting by itself whatever the time, such as an open question."""
        return None

    def cannot_wait(self, before: State) -> bool:
        """Whether a person is told at once of a turn that has just failed."""
        return False

    def may_run(self) -> bool:
        """Asked under the lease. If the answer is no, `drive` leaves the work as it is."""
        return True

    def turn(self) -> AbstractContextManager[None]:
        """Waits for whatever else a run cannot share with other work, and holds it."""
        return nullcontext()

    def on_begin(self) -> None:
        """Called in the transaction that opens a run, while the row is still as it was."""

    def salvage(self) -> None:
        """Takes what it can from a run that was cut short. That may finish the work."""

    def on_stop(self, error: SolverError) -> None:
        """Called in the transaction that records an error or an interruption."""

    def notice_about(self, reason: str | None) -> Notice:
        """The inbox item that tells a person of an error with this reason."""
        return self._notice

    @property
    def work(self) -> Work | None:
        return self.ledger.work.get(self.key)

    @property
    def state(self) -> State:
        return State.of(self.work)

    @property
    def status(self) -> Status:
        return Status.of(self.work)

    def outlook(self, work: Work | None, now: datetime) -> Outlook:
        """What its own row and settings say. Ask an `Agenda`, which also knows of pauses."""
        if obstacle := self.obstacle(work, now):
            return obstacle
        at, status = self.due_at(work, now), Status.of(work)
        if at is None and status is Status.CANCELLED:
            return Outlook.stopped(CANCELLED, "A person stopped its run.", self.hint)
        if at is None and work and status is Status.DEFERRED and work.reason == CRASHED:
            return Outlook.stopped(DEFERRED, "Its runs keep crashing.", self.hint)
        if at is None:
            return Outlook((work and work.outcome) or "idle")
        outlook = Outlook.starting(at, now, self.sensor)
        is_later = outlook.state == SCHEDULED
        if is_later and work and work.outcome in (DEFERRED, FAILED) and not self.is_mended(work):
            return replace(outlook, state=work.outcome, why=work.reason)
        return outlook

    def due_at(self, work: Work | None, now: datetime) -> datetime | None:
        """From when a run that starts by itself may go ahead. `work` is its row."""
        if work and Status.of(work).is_unfinished:
            if work.reason == CRASHED and not self._is_void(work, now):
                return None
            return self.waits_until(work, now) or min(work.updated_at, now)
        if work and self.is_mended(work) and not State.of(work).is_asked_for:
            return min(work.updated_at, now)  # Its turn was lost to the old settings.
        if Status.of(work) is Status.CANCELLED and not self.policy.recurs:
            return None
        return self.scheduled_at(work, now)

    def waits_until(self, work: Work | None, now: datetime) -> datetime | None:
        return work.not_before if work and not self._is_void(work, now) else None

    def is_mended(self, work: Work) -> bool:
        """Whether the settings that stopped it have been edited since."""
        under = work.data.get("waits_under")
        return bool(under and under != self._fingerprint)

    def is_due(self, now: datetime) -> bool:
        """Whether a run that has started by itself may go ahead."""
        work = self.work
        due_at = None if self.obstacle(work, now) else self.due_at(work, now)
        return due_at is not None and due_at <= now and not Pauses(self.ledger).holds(self.key)

    def drive(self, intent: Intent, perform: Callable[[], Concluded]) -> Concluded | None:
        """Runs the work under its lease and records how it ends. None if it may not run."""
        with self.held(intent):
            if not self.may_run():
                return None
            with self.turn():
                return self.step(perform, afresh=True)

    def step(self, perform: Callable[[], Concluded], *, afresh: bool = False) -> Concluded:
        """Runs one part of work that is `held`. A part that returns None leaves the run open.

        Work that has ended keeps its outcome, unless it runs `afresh` or the part calls `begin`.
        """
        with self._recording_errors():
            if afresh or self.status is not Status.ENDED:
                self.begin()
            conclusion = perform()
            if conclusion is not None:
                self.finish(conclusion)
            return conclusion

    @contextmanager
    def held(self, intent: Intent) -> Iterator[Intent]:
        """Takes the lease, closes a run that died, and raises if the work is no longer due.

        Yields what this run may do: one that starts by itself does no more than was asked.
        """
        with self.leased(self.policy.wait_for_lease.total_seconds()):
            crash = self._close("crash") if self.status is Status.OPEN else None
            if intent.by_itself and not self.is_due(clock.now()):
                raise crash or NotDue(f"the {self.title} is not due any more")
            intent = self._store(intent)
            try:
                yield intent
            finally:
                with suppress(Unavailable):  # A full disk may refuse this record too.
                    if (status := self.status).is_unfinished:
                        why = intent.why_stopped()
                        if why == "cancel" or status is Status.OPEN:
                            self._close(why)

    def _store(self, intent: Intent) -> Intent:
        """Keeps what was asked for. A dry run never takes the place of a real run that waits."""
        state, status = self.state, self.status
        goes_on = status.is_unfinished or (state.owes_real_run and not self._has_failed)
        self._is_asked_for = not intent.by_itself or (goes_on and state.is_asked_for)
        if intent.by_itself and state.dry_run:
            intent = replace(intent, dry_run=True)
        is_owed = intent.dry_run and goes_on and not state.dry_run
        asked = {"dry_run": intent.dry_run and not is_owed, "owes_real_run": is_owed}
        if status is not Status.NEW:  # Or the note would open work that may never begin.
            asked["is_asked_for"] = self._is_asked_for
        if asked != state.model_dump(include=set(asked)):
            self.note(asked)
        return intent

    def close_unrecorded(self, why: Interruption | SolverError, launched_at: datetime) -> bool:
        """Records the end of a run that could not, such as one cancelled in the queue."""
        with suppress(Busy), self.leased():
            work = self.work
            never_began = work is None or work.updated_at < launched_at
            if (never_began or Status.of(work) is Status.OPEN) and not is_ahead(
                launched_at, clock.now()
            ):
                with self.ledger.atomic():
                    if Status.of(work) is not Status.OPEN:
                        self._record(None, begun_at=launched_at)
                    self.stop(why) if isinstance(why, SolverError) else self._close(why)
                return True
        return False

    def begin(self) -> None:
        if self.status is not Status.OPEN:
            with self.ledger.atomic():
                self.on_begin()
                self._record(None, begun_at=clock.now())

    def note(self, data: Mapping[str, Any]) -> None:
        """Keeps a kind's own facts in the work's row, and leaves its status alone."""
        self.ledger.work.update(self.key, data)

    def finish(self, conclusion: Conclusion) -> None:
        """Also for an outcome that no run reached, such as one that is read from the remote."""
        with self.ledger.atomic():
            state = dict.fromkeys(_COUNTS, 0) | self._settled()
            self._record(conclusion.outcome, conclusion.reason, conclusion.detail, None, **state)
            if conclusion.data:
                self.note(conclusion.data)
            self.ledger.inbox.close(*self._notice)
            conclusion.record_effects()

    def put_aside(self, reason: str, detail: str) -> None:
        """Says why idle work has been passed over. Work with no outcome becomes deferred."""
        if work := self.work:
            outcome, until = work.outcome or DEFERRED, work.not_before
            self.ledger.work.record(
                self.key, outcome, reason=reason, detail=detail, not_before=until
            )

    @contextmanager
    def _recording_errors(self) -> Iterator[None]:
        """Records what goes wrong inside, and raises it again."""
        try:
            yield
        except (NotReady, Busy):
            raise
        except Exception as raised:
            error = _named(raised)
            with suppress(Unavailable):
                # An outage during a run that had nothing to do takes no outcome away.
                if cause_of(error) == "failure" or self.status.is_unfinished:
                    self.stop(error)
            if isinstance(raised, OSError):
                raise error from raised
            raise

    def is_out_of_tries(self, error: SolverError, most_outages: int) -> bool:
        return _is_open_ended(error) and self.state.deferrals >= most_outages

    def stop(self, error: SolverError) -> None:
        """Decides between waiting, trying again and giving up."""
        cause, policy = cause_of(error), self.policy
        with self.ledger.atomic():
            state, detail = self.state, without_reason(str(error), error.reason)
            state.failures += cause != "wait"
            state.deferrals += _is_open_ended(error)
            state.crashes += cause == "crash"
            counts = state.model_dump(include=_COUNTS)
            if cause == "failure" and not policy.recurs:
                self.finish(Conclusion(FAILED, error.reason, str(error)))
            elif self._ends_the_turn(error, state):
                under = self._fingerprint if cause == "setup" else None
                settled = counts | self._settled()
                self._record(FAILED, error.reason, detail, waits_under=under, **settled)
            elif state.crashes >= MOST_CRASHES and cause == "crash" and not policy.recurs:
                detail = (
                    f"{state.crashes} runs crashed, so it waits for a person to run it. {error}"
                )
                self._defer(error := SolverError(detail, reason=CRASHED), None, **counts)
            elif error.reason == INTERRUPTED:
                self._record(None, INTERRUPTED, str(error), **counts)
            else:
                put_off_at = state.put_off_at or (state.begun_at if cause == "wait" else None)
                self._defer(error, self._retry_at(error, state), put_off_at=put_off_at, **counts)
            self._tell(error, state)
            self.on_stop(error)

    def _is_void(self, work: Work, now: datetime) -> bool:
        """A wait ends when its cause is edited away, or the clock that timed it is put back."""
        return self.is_mended(work) or is_ahead(work.updated_at, now)

    def _ends_the_turn(self, error: SolverError, state: State) -> bool:
        """Recurring work has its next turn to try again in, so it gives this one up sooner."""
        if cause_of(error) == "failure":
            return True
        may_retry = _named_time(error) or state.failures < self.policy.tries
        return self.policy.recurs and (isinstance(error, BadInput) or not may_retry)

    def _retry_at(self, error: SolverError, state: State) -> datetime:
        now, policy, named = clock.now(), self.policy, _named_time(error)
        if named and cause_of(error) != "setup":
            return named
        doublings = min(max(state.failures - 1, 0), 10)
        later = named or now + min(policy.first_pause * 2**doublings, policy.longest_pause)
        return min(later, self.next_turn(now) or later)

    def _close(self, why: Interruption) -> SolverError | None:
        """Ends a run that was cut short. Returns the error if it was a crash."""
        if why != "cancel":
            self.salvage()
            if self.status is not Status.OPEN:
                return None
        error = SolverError("Its process was stopped.", reason=INTERRUPTED)
        if why == "crash":
            self.stop(error)
            return error
        with self.ledger.atomic():
            settled: dict[str, Any] = {}
            if why == "cancel":
                error = SolverError("A person stopped its run.", reason=CANCELLED)
                settled = self._settled() | {"owes_real_run": False}
            self._record(None, error.reason, str(error), **settled)
            self.on_stop(error)
        return None

    def _tell(self, error: SolverError, state: State) -> None:
        """Files a notice if one is called for, and keeps an earlier notice up to date."""
        cause, policy, failures = cause_of(error), self.policy, state.failures
        notice = self.notice_about(error.reason)
        if cause == "failure" and not policy.recurs:  # Its outcome says all.
            self.ledger.inbox.close(*notice)
            return
        is_urgent = {cause, error.reason} & {*policy.tell_at_once, CRASHED, *NEEDS_THE_OWNER}
        is_awaited = self.status is Status.ENDED and self.cannot_wait(state)
        is_told = self.ledger.inbox.find(*notice) and (failures > 1 or notice == self._notice)
        if cause == "wait" or not (is_urgent or is_awaited or is_told or failures >= policy.tries):
            return
        how = f"has failed {failures} times in a row, last" if failures > 1 else "has stopped"
        reason, said = f"with {error.reason}: ", redact(without_reason(str(error), error.reason))
        text = f"The {self.title} {how} {reason}{said}\n{self.hint}".strip()
        # An outage's message changes from one try to the next, and a mistake's with the mistake.
        about = reason + said if isinstance(error, BadInput) else reason
        self.ledger.inbox.report(*notice, text, cause=about, group=self.group)

    def _defer(self, error: SolverError, until: datetime | None, **state: Any) -> None:
        under = self._fingerprint
        self._record(DEFERRED, error.reason, str(error), until, waits_under=under, **state)

    def _settled(self) -> dict[str, Any]:
        """Uses up this turn, and returns the keys of `State` that say so."""
        withdraw_questions(self.ledger, self.key)
        state, now = self.state, clock.now()
        began = state.begun_at if self.status is Status.OPEN else None
        before = state.last_turn(now)
        return {"settled_at": began or now, "settled_before": before, "put_off_at": None}

    def _record(
        self,
        outcome: str | None,
        reason: str | None = None,
        detail: str = "",
        not_before: datetime | None = None,
        **state: Any,
    ) -> None:
        known = {"waits_under": None, **state}
        if self._is_asked_for is not None:
            known["is_asked_for"] = self._is_asked_for
        changes = State(**known).model_dump(mode="json", exclude_unset=True)
        self.ledger.work.record(
            self.key,
            outcome,
            reason=reason,
            detail=redact(detail),
            not_before=not_before,
            data={**self.data, **changes},
        )

    def leased(self, wait_seconds: float = 0) -> AbstractContextManager[None]:
        return self.ledger.work.lease(self.lease or self.key, wait_seconds=wait_seconds)

    @property
    def _has_failed(self) -> bool:
        return bool((work := self.work) and work.outcome == FAILED)

    @property
    def _notice(self) -> Notice:
        return self.key.kind, self.notice_key or f"{self.key.key}/failures"

    @property
    def title(self) -> str:
        return self.data.get("title") or str(self.key)

    @property
    def _fingerprint(self) -> str | None:
        if self.depends_on is None:
            return None
        return hashlib.sha256(to_json(self.depends_on, fallback=str)).hexdigest()[:16]


def end_waits(ledger: Ledger, reason: str, kind: str | None = None) -> None:
    """Makes work due that waits for a reason which a person may just have removed."""
    with ledger.atomic():
        for work in ledger.work.waiting():
            if work.reason == reason and kind in (None, work.kind):
                key = WorkKey(work.kind, work.key)
                ledger.work.record(key, work.outcome, reason=reason, detail=work.detail)


def _named(error: Exception) -> SolverError:
    if isinstance(error, OSError):
        return Unavailable(
            f"the operating system reported an error: {error}", reason="system_error"
        )
    fault = SolverError(f"{type(error).__name__}: {error}", reason="internal_error")
    return error if isinstance(error, SolverError) else fault


def _named_time(error: SolverError) -> datetime | None:
    return error.not_before if isinstance(error, Unavailable) else None


def _is_open_ended(error: SolverError) -> bool:
    return cause_of(error) == "outage" and _named_time(error) is None
