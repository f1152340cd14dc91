"""`solver hint` and `solver progress`."""

from collections.abc import Mapping, Sequence
from textwrap import indent
from typing import Annotated

import typer

from solver_dagster.cli.context import AsJson, optional_workspace
from solver_dagster.cli.output import print_json, print_table, say
from solver_dagster.cli.progress import showing_warnings
from solver_dagster.cli.start import ListNames, enter_project
from solver_dagster.core.errors import BadInput
from solver_dagster.days.problem_cache import find_problem
from solver_dagster.practice.lists import bundled_names, read_list
from solver_dagster.practice.progress import Group, ProblemProgress, Progress, sum_up
from solver_dagster.practice.record import PracticeRecord, Practised
from solver_dagster.problems.leetcode import LeetCode
from solver_dagster.problems.statement import read_hint
from solver_dagster.problems.titles import slug_of

app = typer.Typer()

_WORTH_SHOWING = 10
_FINDERS = {"examples": "an example", "exam": "the exam", "leetcode": "LeetCode"}


@app.command()
def hint(
    context: typer.Context,
    reference: Annotated[
        str | None,
        typer.Argument(
            metavar="[PROBLEM]", help="The problem. Omit it in a folder from `solver start`."
        ),
    ] = None,
) -> None:
    """Show the next of LeetCode's hints for a problem."""
    started = enter_project(context)
    workspace = optional_workspace(context)
    if reference:
        problem = find_problem(workspace, reference)
    elif started:
        problem = started.problem
    else:
        raise BadInput("give a PROBLEM, or run this in a folder made by `solver start`")
    if problem.hints is None and problem.from_leetcode:
        problem = LeetCode(workspace.settings.leetcode).question(problem.slug)
    if not (hints := problem.hints):
        tags = f" Its tags are {', '.join(problem.tags)}." if problem.tags else ""
        say(f"{problem.title} has no hints.{tags}")
        return
    with showing_warnings():
        shown = PracticeRecord().note_hint(problem)
    for number, text in enumerate(hints[:shown], start=1):
        say(
            f"Hint {number} of {len(hints)}: {read_hint(text)}",
            style="dim" if number < shown else None,
        )


@app.command()
def progress(
    reference: Annotated[
        str | None, typer.Argument(metavar="[PROBLEM]", help="Show your mistakes on this problem.")
    ] = None,
    lists: ListNames = None,
    as_json: AsJson = False,
) -> None:
    """Show what you have solved, your mistakes, and what is worth doing again."""
    with showing_warnings():
        problems = PracticeRecord().problems()
    if reference:
        _show_mistakes(_practised(problems, reference), as_json)
        return
    summary = sum_up(problems, {name: read_list(name) for name in lists or bundled_names()})
    if as_json:
        print_json(summary.model_dump(mode="json"))
    elif problems:
        _show(summary)
    else:
        say("Nothing is practised yet. Begin with `solver start next --list blind75`.")


def _practised(problems: Sequence[Practised], reference: str) -> Practised:
    for each in problems:
        if slug_of(reference) in (each.id, str(each.number), slug_of(each.title)):
            return each
    raise BadInput(
        f"you have not practised `{reference[:100]}`; give its number, title or id",
        reason="unknown_problem",
    )


def _show(summary: Progress) -> None:
    say(f"Solved {summary.solved} of the {len(summary.problems)} that you began.", style="bold")
    say(f"Mistakes: {_counted(summary.mistakes) or 'none'}")
    _show_groups("list", summary.lists)
    _show_groups("difficulty", summary.difficulties)
    _show_groups("tag", summary.tags)
    by_id = {each.id: each for each in summary.problems}
    _show_problems("not solved yet", [it for it in summary.problems if it.status != "solved"])
    _show_problems("worth doing again", [by_id[name] for name in summary.again[:_WORTH_SHOWING]])
    if summary.again:
        say("\n`solver start again` starts the first of these afresh.", style="dim")


def _show_groups(heading: str, groups: Sequence[Group]) -> None:
    if groups:
        say()
        rows = ((it.name, f"{it.solved} of {it.total}", _counted(it.mistakes)) for it in groups)
        print_table((heading, "solved", "mistakes"), rows)


def _show_problems(heading: str, problems: Sequence[ProblemProgress]) -> None:
    if problems:
        say()
        rows = ((it.id, it.status, _counted(it.mistakes), it.hints or None) for it in problems)
        print_table((heading, "status", "mistakes", "hints"), rows)


def _show_mistakes(practised: Practised, as_json: bool) -> None:
    if not as_json:
        mistakes = "" if practised.mistakes else ", with no mistake"
        say(f"{practised.title}: {practised.status}{mistakes}", style="bold")
    for mistake in practised.mistakes:
        verdict, diagnostics = mistake.judgement.verdict, mistake.judgement.diagnostics
        if as_json:
            fields = mistake.model_dump(mode="json", include={"day", "found_by", "file"})
            print_json({**fields, "verdict": verdict, "diagnostics": diagnostics})
        else:
            say(f"\n{mistake.day}  {verdict}, found by {_FINDERS[mistake.found_by]}")
            say(indent(diagnostics, "  "))


def _counted(mistakes: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in mistakes.items())
