"""`solver send`: a person's solution, to LeetCode's own judge."""

from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from solver_dagster.cli.context import AsJson, optional_workspace
from solver_dagster.cli.output import finish, print_json, say
from solver_dagster.cli.progress import showing_progress
from solver_dagster.cli.start import only_file, problem_and_files
from solver_dagster.core.errors import BadInput
from solver_dagster.days.problem_cache import ProblemCache
from solver_dagster.languages.registry import language_of, language_of_file
from solver_dagster.practice import sending
from solver_dagster.practice.record import PracticeRecord
from solver_dagster.practice.sources import read_solution, why_not_code

app = typer.Typer()


@app.command()
def send(
    context: typer.Context,
    reference: Annotated[
        str | None,
        typer.Argument(
            metavar="[PROBLEM]", help="The problem. Omit it in a folder from `solver start`."
        ),
    ] = None,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the code that would be sent, and send nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Submit your solution to LeetCode, with LEETCODE_SESSION and LEETCODE_CSRF_TOKEN."""
    workspace, problem, files = problem_and_files(
        context, reference, [file] if file else [], optional_workspace
    )
    settings, file = workspace.settings, only_file(files)
    language = language_of_file(file, settings) or language_of(settings)
    source, code = read_solution(file), language.code
    if why := why_not_code(language, source):
        raise BadInput(f"{file} was not sent. {why}", reason=f"not_{language.name}")
    snippet = code.without_tests(code.without_prelude(problem, source)).strip() + "\n"
    if dry_run:
        if as_json:
            print_json({"problem": problem.id, "lang": language.leetcode_slug, "code": snippet})
        else:
            print(snippet, end="")
        return
    with showing_progress():
        sent = sending.send(settings.leetcode, problem, language.leetcode_slug, snippet)
        problem = problem.with_found([sent.example] if sent.example else [])
        is_kept = PracticeRecord().note_verdict(
            problem, file, source, sent.judgement, by_leetcode=True
        )
    if as_json:
        print_json({"problem": problem.id, "file": str(file), **sent.model_dump()})
    else:
        _print(file, sent, is_kept)
    if sent.example and workspace.exists:  # For days and `solver verify`, which are no person's.
        ProblemCache.of(workspace).keep_problem(problem)
    finish([0 if sent.verdict == "accepted" else 1])


def _print(file: Path, sent: sending.Sent, is_kept: bool) -> None:
    passed = f", {sent.passed_cases} of {sent.total_cases} cases passed" if sent.total_cases else ""
    style = "green" if sent.verdict == "accepted" else "red"
    say(f"{file}: {sent.verdict} (LeetCode{passed})", style=style)
    if sent.diagnostics:
        say(indent(sent.diagnostics, "  "))
    if sent.runtime:
        rank = sent.runtime_percentile
        faster = "" if rank is None else f", faster than {rank:.0f}%"
        say(f"  Measured: {sent.runtime}{faster}; {sent.memory or 'memory not given'}")
    if sent.example and is_kept:
        say("  This input is now an example of the problem, which `solver judge` runs.")
    elif sent.verdict not in ("accepted", "compile_error") and not sent.example:
        say("  No example is kept: LeetCode gave no whole input with its answer.", style="dim")
    say(f"  {sent.url}", style="dim")
