"""`solver verify`."""

from textwrap import indent
from typing import Annotated

import typer

from solver_dagster.cli.context import AsJson, DryRun, NewExam, open_workspace
from solver_dagster.cli.output import finish, print_error, print_json, say, warn
from solver_dagster.cli.pages import describe_revision
from solver_dagster.cli.progress import showing_progress
from solver_dagster.core.errors import SolverError
from solver_dagster.days.publishing.published import Recheck
from solver_dagster.days.recheck.run import RecheckRun
from solver_dagster.days.services import Services

app = typer.Typer()

_STATUSES = {"accepted": 0, "passed_examples": 0, "disputed": 3}
_STYLES = {"accepted": "green", "passed_examples": "yellow", "disputed": "yellow"}


@app.command()
def verify(
    context: typer.Context,
    references: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PROBLEM...]", help="By default, those that are not yet accepted."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Judge every published solution again.")
    ] = False,
    new_exam: NewExam = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Judge solutions that are already published, and record the result on their pages."""
    services = Services(open_workspace(context))
    run = RecheckRun(services, references or [], everything=everything, new_exam=new_exam)
    statuses, total = [], len(run.problems)
    with run.held(), showing_progress(total) as advance:
        for done, problem in enumerate(run.problems):
            try:
                recheck = run.recheck(problem)
            except SolverError as error:
                print_error(SolverError(f"{problem.id}: {error}"))
                statuses.append(error.exit_status)
                if run.ends_the_run(error):
                    warn(
                        f"{total - done:,} of {total:,} are left; run the same command to continue"
                    )
                    break
            else:
                _print(f"[{done + 1}/{total}]", problem.id, recheck, as_json)
                statuses.append(_STATUSES.get(recheck.verdict, 1))
            advance()
        else:
            run.finish()
        try:
            revision = run.deliver(dry_run=dry_run)
        except SolverError as error:
            print_error(error)
            finish([*statuses, error.exit_status])
    if revision.changed:
        say(describe_revision(revision), stderr=as_json)
    elif not total:
        say("No published solution is waiting to be verified.", stderr=as_json)
    finish(statuses)


def _print(place: str, name: str, recheck: Recheck, as_json: bool) -> None:
    """With `--json` the line goes to standard error, as progress."""
    style = _STYLES.get(recheck.verdict, "red")
    say(f"{place} {name}: {recheck.verdict}", style=style, stderr=as_json)
    if as_json:
        fields = {"verdict", "counterexample", "diagnostics", "witnesses", "not_checked"}
        print_json({"problem": name, **recheck.model_dump(include=fields)})
    elif recheck.failure:
        say(indent(recheck.failure, "  "))
