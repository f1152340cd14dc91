"""One day: its attempts, and what happens to it next."""

from dataclasses import dataclass
from datetime import date

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.days.catch_up import ScheduledDay
from solver_dagster.days.records import DayRecord
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.days.solving.results import CheckedCandidate, Solution
from solver_dagster.judge.results import Counterexample
from solver_dagster.languages.gate import Gate
from solver_dagster.views.work import WorkView


@dataclass(frozen=True)
class AttemptView:
    number: int
    model: str | None
    tokens: int
    source: str
    gates: list[Gate]
    """The gates that ran."""
    failed_gate: Gate | None
    diagnostics: str
    verdict: str | None
    seed: int | None
    counterexample: Counterexample | None
    not_checked: list[str]


def view_attempt(made: CheckedCandidate) -> AttemptView:
    author, checked = made.candidate.author, made.verification
    judged = checked.judgement
    return AttemptView(
        number=made.number,
        model=author.model if author else None,
        tokens=author.usage.total if author else 0,
        source=checked.shown_source or made.candidate.source,
        gates=[gate for gate in checked.gates if gate.status != "skipped"],
        failed_gate=checked.failed_gate,
        diagnostics=checked.diagnostics,
        verdict=judged.verdict if judged else None,
        seed=judged.seed if judged else None,
        counterexample=judged.counterexample if judged else None,
        not_checked=judged.not_checked if judged else [],
    )


def witnesses_of(solution: Solution) -> list[str]:
    """A sentence on each two witnesses that agreed, or on why no two did."""
    dispute = [f"No two witnesses agree: {solution.dispute}."] if solution.dispute else []
    return [*map(str, solution.agreements), *dispute]


def solve_of(ledger: Ledger, record: DayRecord) -> SolveRecord | None:
    """None for a day that has no problem yet, and for one that was recovered from the remote."""
    return SolveRecord(ledger, record.solve_name) if record.solve_name else None


def view_day(workspace: Workspace, agenda: Agenda, day: date) -> WorkView:
    return WorkView.of(agenda, ScheduledDay(workspace, agenda.ledger, day))
