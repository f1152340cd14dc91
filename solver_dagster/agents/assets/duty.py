"""A duty's run as the materialisation of an asset."""

from datetime import datetime
from functools import cached_property

from solver_dagster.agents.assets.checks import Faults, check_names
from solver_dagster.agents.assets.work import AssetWork
from solver_dagster.agents.duties.changes import REJECTED
from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.questions import how_to_decide, is_approval
from solver_dagster.agents.duties.running import DutyWork
from solver_dagster.agents.duties.trial import check_folder
from solver_dagster.agents.routines.history import Criterion, Run
from solver_dagster.agents.tools.loop import FINISHED
from solver_dagster.core import clock
from solver_dagster.core.errors import Busy, SolverError, Unavailable, WorkFailed
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.work.state import Intent
from solver_dagster.core.work.status import DEFERRED, Conclusion


class HeldUp(Unavailable):
    """The duty waits for a person, or for another run of it to end."""


class DutyAssetWork(AssetWork):
    @cached_property
    def routine(self) -> DutyWork:
        return DutyWork.open(self.workspace, self.target.duty or "")

    def due_at(self, work: Work | None, now: datetime) -> datetime | None:
        routine = self.routine
        if routine.open_question or self.ledger.work.is_leased(routine.key):
            return None
        return routine.waits_until(routine.work, now) or now

    def is_wait(self, error: SolverError) -> bool:
        return isinstance(error, HeldUp) or super().is_wait(error)

    def wait(self, error: SolverError) -> None:
        """The duty's own row says until when."""
        self.finish(Conclusion(DEFERRED, error.reason, str(error)))

    def run(self, intent: Intent, upstream_changed_at: datetime | None) -> Run:
        """A run whose changes are in the duty's folder."""
        return self.make(intent, lambda: self._finished_run(intent, upstream_changed_at))

    def criteria_now(self) -> list[Criterion]:
        """The duty's `checks` on its folder as it is. Its other criteria are about a run."""
        duty = self.routine.duty
        return [
            Criterion(name=f"check {result.command}", met=result.passed, detail=str(result))
            for result in (check_folder(self.workspace, duty) if duty.file.checks else ())
        ]

    def _finished_run(self, intent: Intent, upstream_changed_at: datetime | None) -> Run:
        try:
            run = self._ended_meanwhile(upstream_changed_at) or self.routine.run(intent)
        except Busy as error:
            raise HeldUp(str(error), reason=error.reason) from None
        if run and run.ending == FINISHED:
            return run
        if run and run.ending == REJECTED:
            message = f"a person rejected the changes of run {run.number}. {run.objection}"
            raise WorkFailed(message.strip(), reason=REJECTED)
        item = self.routine.last_question
        if (waiting := self.routine.open_question) and is_approval(waiting):
            how = how_to_decide(self.routine.duty.id)
            raise HeldUp(f"its changes wait for approval. {how}", reason="waiting_for_approval")
        asked = f" Item {item.id} of `solver inbox` asks: {item.question}" if item else ""
        raise HeldUp(f"it waits for an answer.{asked}", reason="waiting_for_answer")

    def _ended_meanwhile(self, upstream_changed_at: datetime | None) -> Run | None:
        """The run that the asset has waited for, or that ended just before a crash.

        Without it, a duty with `approve` would ask for a new approval at every materialisation.
        """
        records = self.ledger.records
        if (asked_at := records.get(self.key, "asked_at")) is None:
            records.put(self.key, "asked_at", clock.now().isoformat())
            return None
        for run in self.routine.history.recent(1):
            is_news = (run.decided_at or run.started_at) >= datetime.fromisoformat(asked_at)
            is_stale = upstream_changed_at and upstream_changed_at > run.started_at
            if is_news and not is_stale and (run.ending == REJECTED or self._still_holds(run)):
                return run
        return None

    def _still_holds(self, run: Run) -> bool:
        is_applied = run.ending == FINISHED and not run.undone_at
        return is_applied and all(criterion.met for criterion in self.criteria_now())


def criteria_by_check(duty: Duty) -> dict[str, str]:
    """The name of each criterion that `Evaluation` reports, by the name of its asset check."""
    file = duty.file
    protect = [f"protect {' '.join(file.protect)}"] if file.protect else []
    produces = [f"produces {path}" for path in file.produces]
    criteria = [*protect, *produces, *(f"check {command}" for command in file.checks)]
    return dict(zip(check_names(criteria), criteria, strict=True))


def faults_among(criteria: list[Criterion], checks: dict[str, str]) -> Faults:
    """A criterion that was not reached, as after a check that failed, has no entry."""
    found = {it.name: None if it.met else it.detail or it.name for it in criteria}
    return {check: found[name] for check, name in checks.items() if name in found}
