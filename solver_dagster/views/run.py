"""What one run of a duty or a scheduled task did."""

from dataclasses import asdict, dataclass
from typing import Any

from solver_dagster.agents.duties.changes import DutyChanges, RunChanges
from solver_dagster.agents.duties.duty import KIND as DUTY
from solver_dagster.agents.duties.questions import questions_by_duty, run_of
from solver_dagster.agents.duties.tools import ESCALATED
from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.tools.loop import FINISHED
from solver_dagster.agents.tools.transcript import Transcript
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger.inbox import InboxItem


@dataclass(frozen=True)
class RunView:
    run: Run
    is_duty: bool
    """Only a duty's run has criteria and changes."""
    changes: RunChanges | None
    transcript: Transcript | None
    """Like the diffs of `changes`, this is read only for a run that is shown in full."""
    with_diffs: bool

    @property
    def verdict(self) -> str:
        """What the criteria of a duty's run showed, as against what the model says."""
        if self.run.verified is None:
            return "Unverified: the duty had no `produces` or `checks`."
        if self.run.ending == ESCALATED:
            return "The checks wait for a run that finishes the work."
        idle = " No file was changed." * (self.changes is None and not self.run.changed)
        return f"Verified: {self.run.shown}.{idle}" if self.run.verified else "Not verified."

    @property
    def calls(self) -> list[str]:
        """The tool calls that the model made, in order."""
        entries = self.transcript.entries if self.transcript else ()
        return [entry.text for entry in entries if entry.speaker == "call"]

    def summary(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        fields = self.run.model_dump(mode="json")
        if self.is_duty:
            fields["changes"] = self.changes and asdict(self.changes)
        if self.transcript:
            fields["transcript"] = self.transcript.model_dump()["entries"]
        if self.changes and not self.with_diffs:
            files = [{"path": file.path, "action": file.action} for file in self.changes.files]
            fields["changes"]["files"] = files
        return fields


def view_run(workspace: Workspace, history: History, run: Run, *, in_full: bool) -> RunView:
    is_duty = history.work.kind == DUTY
    changes = DutyChanges(workspace, history).of(run, with_diffs=in_full) if is_duty else None
    return RunView(run, is_duty, changes, history.transcript(run) if in_full else None, in_full)


def answer_used(history: History, run: Run) -> InboxItem | None:
    """The answered question that a duty's run took up, if no earlier run had finished with it."""
    asked = questions_by_duty(history.ledger)[history.work.key] if history.work.kind == DUTY else []
    before = [item for item in asked if item.answer and run_of(item) < run.number]
    if not (before and run.steps):
        return None
    numbers = range(run.number - 1, run_of(before[-1]), -1)
    is_spent = any((it := history.stored(n)) is None or it.ending == FINISHED for n in numbers)
    return None if is_spent else before[-1]
