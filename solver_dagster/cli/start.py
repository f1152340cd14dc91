"""`solver start`, and the arguments that other commands need not be given in its folder."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from solver_dagster.cli.context import LanguageName, optional_workspace
from solver_dagster.cli.output import say, warn
from solver_dagster.core.config.workspace import CONFIG_NAME, WORKSPACE_VARIABLE, Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.days.problem_cache import find_problem
from solver_dagster.days.queue import require_supported
from solver_dagster.languages.registry import SUFFIXES, language_named, language_of
from solver_dagster.practice import project
from solver_dagster.problems.problem import Problem

app = typer.Typer()


@app.command()
def start(
    context: typer.Context,
    reference: Annotated[str, typer.Argument(metavar="PROBLEM")],
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="By default, the problem's id.")
    ] = None,
    language_name: LanguageName = None,
) -> None:
    """Make a project in which to solve a problem yourself."""
    _enter_project(context)
    workspace = optional_workspace(context)
    problem = find_problem(workspace, reference)
    require_supported(problem)
    folder = (folder or Path(problem.id)).expanduser()
    settings = workspace.settings
    chosen = language_named(language_name, settings) if language_name else None
    language = chosen or project.language_in(folder, settings) or language_of(settings)
    written = project.start_project(workspace, problem, folder, language)
    source = language.project.source
    if source in written:
        say(f"Started {problem.title} in {folder}", style="bold")
    else:
        restored = f", and {' and '.join(written)} written again" if written else ""
        say(f"{folder} was started before. Your files are kept{restored}.", style="bold")
    say(f"  Read {project.STATEMENT}, and write your solution in {source}.")
    say(f"  cd {shlex.quote(str(folder))} && solver judge --watch")
    if source in written and not workspace.exists:
        say("There is no workspace here, so no published exam; --workspace names one.", style="dim")
    if problem.answer_rule.several_answers:
        say(project.several_answers_note(language), style="yellow")


def problem_and_files(
    context: typer.Context,
    reference: str | None,
    files: list[Path],
    open_workspace: Callable[[typer.Context], Workspace],
) -> tuple[Workspace, Problem, list[Path]]:
    """In a folder of `solver start`, whatever was left out is that project's."""
    started = _enter_project(context)
    settings = optional_workspace(context).settings
    language = project.language_in(started.root if started else Path.cwd(), settings)
    language = language or language_of(settings)
    if reference and _is_solution(reference, alone=not files):
        files = [Path(reference), *files]
        reference = None
    if reference and files:
        workspace = open_workspace(context)
        problem = find_problem(workspace, reference)
    elif started:
        workspace, problem = open_workspace(context), started.problem
        if reference and find_problem(workspace, reference).id != problem.id:
            raise BadInput(
                f"this is the project of {problem.id}; name a FILE{language.suffix} as well"
            )
        files = files or [started.source(language)]
    elif cloned := language.project.named_problem(Path.cwd()):
        command = f"solver start {shlex.quote(cloned)} ."
        raise BadInput(f"git does not carry this project's statement; `{command}` fetches it")
    else:
        raise BadInput(
            f"give a PROBLEM and a FILE{language.suffix}, or run this in a folder of `solver start`"
        )
    require_supported(problem)
    return workspace, problem, files


def _enter_project(context: typer.Context) -> project.PracticeProject | None:
    """The project around the current folder. Its workspace is used unless there is another."""
    started = project.find_project(Path.cwd())
    has_other = context.obj or os.environ.get(WORKSPACE_VARIABLE) or Path(CONFIG_NAME).exists()
    if started and started.workspace and not has_other:
        if (started.workspace / CONFIG_NAME).exists():
            context.obj = started.workspace
        else:
            warn(f"this project's workspace is no longer in {started.workspace}; use --workspace")
    return started


def _is_solution(argument: str, *, alone: bool) -> bool:
    """A lone file in another language is one too, so that its verdict can say what is wrong."""
    suffix = Path(argument).suffix.lower()
    is_file = os.path.isfile(argument)  # noqa: PTH113 (Path.is_file raises on a very long name)
    return suffix in SUFFIXES or (alone and is_file and suffix not in ("", ".json"))
