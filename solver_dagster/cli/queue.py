"""`solver add` and `solver submit`."""

from pathlib import Path
from typing import Annotated

import typer

from solver_dagster.cli.context import AsJson, DryRun, ExamFile, NewExam, launcher, open_workspace
from solver_dagster.cli.output import print_json, say, warn
from solver_dagster.cli.progress import showing_progress
from solver_dagster.cli.start import only_file, problem_and_files
from solver_dagster.core.config.files import read_text
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.text import visible
from solver_dagster.days.problem_cache import find_problem
from solver_dagster.days.queue import enqueue, split_published
from solver_dagster.days.services import Services
from solver_dagster.days.submission import hand_in, judgement_for, receipt_for
from solver_dagster.languages.registry import language_of, language_of_file
from solver_dagster.practice.record import PracticeRecord
from solver_dagster.practice.sources import read_solution, why_not_code

app = typer.Typer()

_PROBLEM = "A number, title, slug, LeetCode URL, saved reply or challenge file."


@app.command()
def add(
    context: typer.Context,
    references: Annotated[list[str], typer.Argument(metavar="PROBLEM...", help=_PROBLEM)],
) -> None:
    """Queue problems, in this order, ahead of the LeetCode sequence."""
    services = Services(open_workspace(context))
    problems = [find_problem(services.workspace, reference) for reference in references]
    published, wanted = split_published(services, problems)
    enqueue(services, wanted)
    for problem in published:
        warn(f"{problem.id} is already published, so it was not queued")
    for problem in wanted:
        say(f"Queued {problem.id}")


@app.command()
def submit(
    context: typer.Context,
    reference: Annotated[str | None, typer.Argument(metavar="[PROBLEM]", help=_PROBLEM)] = None,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="Your solution, as a module or a snippet."),
    ] = None,
    exam: ExamFile = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Publish it in place of the published solution.")
    ] = False,
    explanation: Annotated[
        str, typer.Option(metavar="TEXT", help="The idea and the complexity, for its page.")
    ] = "",
    new_exam: NewExam = False,
    no_mistakes: Annotated[
        bool, typer.Option("--no-mistakes", help="Keep your earlier mistakes off its page.")
    ] = False,
) -> None:
    """Check your own solution as a model's is checked, and publish it if it passes."""
    workspace, problem, files = problem_and_files(
        context, reference, [file] if file else [], open_workspace
    )
    language, file = language_of(workspace.settings), only_file(files)
    services = Services(workspace)
    source, exam_source = read_solution(file), read_text(exam) if exam else None
    why = why_not_code(language, source)
    if (other := language_of_file(file, workspace.settings)) and other.name != language.name:
        why = f"It looks like {other.title}, and the repository's language is {language.title}."
    if why:
        raise WorkFailed(f"{file}: {why}", reason=f"not_{language.name}")
    record = PracticeRecord()
    name = hand_in(
        services,
        problem,
        source,
        exam_source,
        explanation=visible(explanation),
        replace=replace,
        new_exam=new_exam,
        drafts=[] if no_mistakes else record.drafts(problem, file),
        accepted_by_leetcode=record.has_leetcode_accepted(problem, source),
    )
    config = {"ops": {"submission": {"config": {"name": name, "dry_run": dry_run}}}}
    with showing_progress(), launcher(services.workspace) as dagster:
        try:
            dagster.run("submit", config=config, tags={"solver/problem": problem.id})
        finally:
            if judgement := judgement_for(services, name):
                record.note_verdict(problem, file, source, judgement)
    receipt = receipt_for(services, name)
    if as_json:
        print_json(receipt.model_dump())
    else:
        say(f"{receipt.problem} is {receipt.outcome}  {receipt.url or receipt.commit or ''}")
