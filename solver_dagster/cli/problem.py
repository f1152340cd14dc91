"""`solver problem`: problems as the product understands them."""

import json
from typing import Annotated, Any

import typer

from solver_dagster.cli.context import AsJson, optional_workspace
from solver_dagster.cli.output import finish, print_error, print_json, say
from solver_dagster.core.errors import SolverError
from solver_dagster.days.problem_cache import find_problem
from solver_dagster.languages.language import Language
from solver_dagster.languages.registry import language_of
from solver_dagster.problems.problem import AnswerRule, Problem
from solver_dagster.problems.stub import signature

app = typer.Typer()


@app.command()
def problem(
    context: typer.Context,
    problems: Annotated[
        list[str],
        typer.Argument(
            metavar="PROBLEM...",
            help="A number, title, slug, LeetCode URL, saved GraphQL reply or challenge file.",
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Show problems as the judge and the model will see them."""
    workspace = optional_workspace(context)
    statuses = []
    for name in problems:
        try:
            found = find_problem(workspace, name)
        except SolverError as error:
            print_error(error)
            statuses.append(error.exit_status)
            continue
        if as_json:
            print_json(_fields(found))
        else:
            _show(found, language_of(workspace.settings))
    finish(statuses)


def _fields(problem: Problem) -> dict[str, Any]:
    unsupported = problem.unsupported
    return {
        "id": problem.id,
        "number": problem.number,
        "slug": problem.slug,
        "title": problem.title,
        "difficulty": problem.difficulty,
        "url": problem.url,
        "tags": problem.tags,
        "supported": unsupported is None,
        "reason_code": unsupported and unsupported.code,
        "reason": unsupported and unsupported.detail,
        "statement": problem.statement,
        "stub": problem.stub,
        "examples": [example.model_dump() for example in problem.examples],
        "answer_rule": problem.answer_rule.model_dump(),
    }


def _show(problem: Problem, language: Language) -> None:
    number = "" if problem.number is None else f"{problem.number}. "
    say(f"{number}{problem.title} ({problem.difficulty})", style="bold")
    if problem.url:
        say(problem.url)
    if problem.tags:
        say(f"Tags: {', '.join(problem.tags)}")
    if problem.statement:
        say(f"\n{problem.statement}\n")
    if problem.unsupported:
        say(f"Not supported: {problem.unsupported.detail}.\n", style="yellow")
    elif interface := problem.interface:
        if language.name == "rust":
            methods = filter(None, (interface.constructor, *interface.methods))
            say(f"impl {interface.type_name}", style="bold")
            say("\n".join(f"  {signature(method)}" for method in methods))
        else:
            say(language.stub(problem).rstrip())
        say("Examples, as the judge runs them", style="bold")
        for example in problem.examples:
            say(f"  {', '.join(map(_compact, example.args))} -> {_compact(example.expected)}")
        say(f"Supported. {_describe(problem.answer_rule)}\n", style="green")


def _describe(rule: AnswerRule) -> str:
    levels = ["the outer list" if depth == 0 else "inner lists" for depth in rule.unordered_depths]
    count = "Several answers can be right" if rule.several_answers else "One answer is right"
    return f"{count}; order is free in {' and '.join(levels)}." if levels else f"{count}."


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
