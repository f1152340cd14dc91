"""The record of one duty's or scheduled task's runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

from pydantic import BaseModel

from solver_dagster.agents.tools.transcript import Transcript
from solver_dagster.core import clock
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.models.messages import Reply
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.state import State
from solver_dagster.core.work.status import INTERRUPTED

RUNNING, SKIPPED = "running", "skipped"


class Criterion(BaseModel, frozen=True):
    name: str
    met: bool
    detail: str = ""


class Run(BaseModel):
    number: int
    id: str | None = None
    """Never reused, as a number is when a ledger is lost or restored. Older records have none."""
    started_at: datetime
    ending: str = RUNNING
    """The conversation's ending, or the `reason` of the error that stopped the run."""
    text: str = ""
    remarks: list[str] = []
    model: str | None = None
    steps: int = 0
    tokens: int = 0
    verified: bool | None = None
    """Whether it met its `produces` and `checks`. None for a duty that has neither."""
    criteria: list[Criterion] = []
    """As they were last evaluated."""
    changed: list[str] = []
    """The files that it created, changed or deleted in its folder."""
    undone_at: datetime | None = None
    decided_at: datetime | None = None
    """When a person approved or rejected its changes."""
    objection: str = ""
    """Why a person rejected them."""

    @property
    def name(self) -> str:
        return f"run-{self.number}"

    @property
    def shown(self) -> str:
        """What its criteria showed, such as `total.txt was written; 1 check passed`."""
        met = [criterion.name.partition(" ") for criterion in self.criteria if criterion.met]
        facts = [f"{what} was written" for kind, _, what in met if kind == "produces"]
        if checks := sum(kind == "check" for kind, _, _ in met):
            facts.append(f"{checks} check{'s' * (checks > 1)} passed")
        return "; ".join(facts) or "no protected file was changed"

    def count(self, replies: Sequence[Reply]) -> None:
        self.model = replies[-1].model if replies else None
        self.steps = len(replies)
        self.tokens = sum(reply.usage.total for reply in replies)


class Progress(State):
    """The `data` of a routine's row in the ledger."""

    runs: int = 0
    forgotten: int = 0
    """The runs up to this one have been deleted."""
    journaled: int = 0
    """A scheduled task's journal has had its lines for the runs up to this one."""
    open_run: int | None = None
    """The run that has begun and not ended."""
    finished_at: datetime | None = None
    """When the last run began that went through to its summary."""


@dataclass(frozen=True)
class History:
    ledger: Ledger
    work: WorkKey

    @property
    def progress(self) -> Progress:
        return Progress.of(self.ledger.work.get(self.work))

    def recent(self, how_many: int) -> list[Run]:
        """Oldest first."""
        return self.after(self.progress.runs - how_many)

    def after(self, number: int) -> list[Run]:
        """Oldest first."""
        progress = self.progress
        return [self.run(n) for n in range(max(number, progress.forgotten) + 1, progress.runs + 1)]

    def run(self, number: int) -> Run:
        if (run := self.stored(number)) is None:
            why = " any more (`kept_runs`)" if 0 < number <= self.progress.forgotten else ""
            raise BadInput(f"{self.work} has no run {number}{why}", reason="unknown_run")
        if run.ending == RUNNING and not self.ledger.work.is_leased(self.work):
            run.ending = INTERRUPTED
        return run

    def stored(self, number: int) -> Run | None:
        return self.ledger.records.load(self.work, f"run/{number}", Run)

    def transcript(self, run: Run) -> Transcript:
        return Transcript.load(self.ledger, self.work, run.name)

    def add(self, ending: str = RUNNING, text: str = "", remarks: Sequence[str] = ()) -> Run:
        with self.ledger.atomic():
            number = self.progress.runs + 1
            run = Run(
                number=number,
                id=uuid4().hex,
                started_at=clock.now(),
                ending=ending,
                text=text,
                remarks=list(remarks),
            )
            self.save(run)
            self.update(runs=number)
        return run

    def save(self, run: Run) -> None:
        run.text = redact(run.text)
        self.ledger.records.put(self.work, f"run/{run.number}", run)

    def drop(self, run: Run) -> None:
        """Deletes the record of the oldest run that is kept."""
        with self.ledger.atomic():
            self.ledger.records.delete(self.work, f"run/{run.number}")
            self.update(forgotten=run.number)

    def update(self, **changes: Any) -> None:
        """Changes fields of `Progress`, and keeps the outcome."""
        data = Progress(**changes).model_dump(mode="json", exclude_unset=True)
        WorkItem(self.ledger, self.work).note(data)
