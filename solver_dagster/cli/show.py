"""`solver show`."""

from contextlib import redirect_stdout
from io import StringIO
from textwrap import indent
from typing import Annotated, Any

import typer

from solver_dagster.cli.context import AsJson, open_workspace
from solver_dagster.cli.days import style_of
from solver_dagster.cli.output import print_json, say, warn
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.agenda import open_agenda
from solver_dagster.days.due import check_in_range, parse_day
from solver_dagster.days.records import DayRecord
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.days.solving.results import Exam
from solver_dagster.languages.gate import Gate
from solver_dagster.problems.echoes import Echoes
from solver_dagster.views.day import AttemptView, solve_of, view_attempt, view_day, witnesses_of
from solver_dagster.views.overview import open_overview, state_of
from solver_dagster.views.times import LocalTime

app = typer.Typer()

_GATE_STYLES = {"passed": "green", "failed": "red", "skipped": "dim"}


@app.command()
def show(
    context: typer.Context,
    day: Annotated[str, typer.Argument(metavar="DAY", help="The day in UTC, such as 2026-12-25.")],
    code: Annotated[bool, typer.Option("--code", help="Print each attempt's code too.")] = False,
    as_json: AsJson = False,
    public: Annotated[
        bool, typer.Option("--public", help="Leave out what repeats LeetCode's statement.")
    ] = False,
) -> None:
    """Show one day's attempts and evidence."""
    workspace, wanted = open_workspace(context), parse_day(day)
    record = open_overview(workspace, warn).record(wanted)
    if record.outcome is None:
        check_in_range(workspace.settings.schedule, wanted)
    solve = solve_of(Ledger.open(workspace), record)
    echoes = Echoes(solve.problem) if public and solve else None
    if as_json:
        facts = record.summary() | {"evidence": _evidence(solve) if solve else None}
        print_json(echoes.cut_from_json(facts) if echoes else facts)
    elif echoes:
        with redirect_stdout(StringIO()) as printed:
            _print_day(workspace, record, solve, code)
        say(echoes.cut_from(printed.getvalue().rstrip()))
    else:
        _print_day(workspace, record, solve, code)


def _print_day(
    workspace: Workspace, record: DayRecord, solve: SolveRecord | None, code: bool
) -> None:
    _print_record(workspace, record)
    if solve:
        _print_solve(solve, code)
    elif record.problem:
        say("This day was recovered from the remote; its attempts are not in this ledger.")


def _evidence(solve: SolveRecord) -> dict[str, Any]:
    return {name: solve.get(name) for name in ("assessment", "exam", "solution", "report")}


def _print_record(workspace: Workspace, record: DayRecord) -> None:
    state, local = state_of(record), LocalTime.of(workspace)
    say(f"{record.day}  {state}  {record.problem or ''}", style=style_of(state))
    say(f"{record.reason}: {local.within(record.detail)}")
    if record.url:
        say(record.url)
    view = view_day(workspace, open_agenda(workspace), record.day)
    if view.outlook.at or view.outlook.need:
        say(view.next_step(local))


def _print_solve(solve: SolveRecord, with_code: bool) -> None:
    problem, assessment = solve.problem, solve.assessment()
    say(f"\n{problem.title} ({problem.difficulty})", style="bold")
    if assessment and assessment.level:
        opinion = f"{assessment.score:.2f} of 4, confidence {assessment.confidence:.2f}"
        say(f"Jev: {assessment.level.name} ({opinion})")
    elif assessment:
        say(f"Jev: not assessed ({assessment.why_not})")
    written, solution, report = solve.exams(), solve.solution(), solve.report()
    for exam in written.exams if written else ():
        _print_exam("Exam", exam)
    if solution and solution.second_exam:
        _print_exam(f"Second exam ({solution.second_opinion})", solution.second_exam)
    for made in solution.attempts if solution else ():
        _print_attempt(view_attempt(made), with_code)
    if solution and (witnesses := witnesses_of(solution)):
        say("\nWitnesses", style="bold")
        for line in witnesses:
            say(f"  {line}")
    if report:
        say(f"\nReport on digest {report.digest[:12]}", style="bold")
        _print_gate(report.gate("sonar"))
    if solution and solution.accepted and (explanation := solution.accepted.candidate.explanation):
        say(f"\n{explanation.strip()}")


def _print_exam(name: str, exam: Exam) -> None:
    counts = exam.counts.model_dump(exclude={"examples", "earlier"})
    inputs = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    name += " from the library" * exam.is_from_library
    say(f"{name}: trusted ({inputs})" if exam.trusted else f"{name}: not trusted")
    for fault in exam.faults:
        say(indent(fault, "  "))


def _print_attempt(attempt: AttemptView, with_code: bool) -> None:
    by = f", by {attempt.model} ({attempt.tokens:,} tokens)" if attempt.model else ""
    seed = "" if attempt.seed is None else f", seed {attempt.seed}"
    say(f"\nAttempt {attempt.number}{by}{seed}", style="bold")
    for gate in attempt.gates:
        _print_gate(gate)
    for line in attempt.not_checked:
        say(f"  Not checked: {line}", style="dim")
    if with_code:
        say(f"\n{attempt.source}")


def _print_gate(gate: Gate) -> None:
    first, _, rest = gate.detail.partition("\n")
    say(f"  {gate.name:<9}{gate.status:<8}{first}", style=_GATE_STYLES[gate.status])
    if rest:
        say(indent(rest, "    "))
