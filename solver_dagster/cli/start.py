"""`solver start`, and the arguments that other commands need not be given in its folder."""

import os
import re
import shlex
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path
from typing import Annotated

import typer

from solver_dagster.cli.context import LanguageName, optional_workspace
from solver_dagster.cli.output import say, warn
from solver_dagster.cli.progress import showing_warnings
from solver_dagster.core.config.workspace import CONFIG_NAME, WORKSPACE_VARIABLE, Workspace
from solver_dagster.core.errors import BadInput, SolverError
from solver_dagster.days.exam_choice import can_ask
from solver_dagster.days.problem_cache import ProblemCache, find_problem, with_stub
from solver_dagster.judge import library
from solver_dagster.languages.language import Language
from solver_dagster.languages.registry import (
    SUFFIXES,
    language_named,
    language_of,
    language_of_file,
)
from solver_dagster.practice import project
from solver_dagster.practice.lists import bundled_names
from solver_dagster.practice.record import PracticeRecord
from solver_dagster.problems.problem import Problem, interface_of

app = typer.Typer()

_MAY_BE_A_TITLE = re.compile(r"(?![0-9]+ )[\w']+ [\w']+|[\w-]+ (?i:ii|iii|iv)")

ListNames = Annotated[
    list[str] | None,
    typer.Option(
        "--list", metavar="NAME", help=f"{', '.join(bundled_names())}, or a file of numbers."
    ),
]


@app.command(context_settings={"allow_extra_args": True})
def start(
    context: typer.Context,
    reference: Annotated[
        str,
        typer.Argument(
            metavar="PROBLEM",
            help="A number, title, URL or file. Or have one picked: `daily`, `random`, `next`, "
            "or `again` for one that is worth doing again.",
        ),
    ],
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="The folder to make. By default, the problem's id."),
    ] = None,
    language_name: LanguageName = None,
    lists: ListNames = None,
    difficulties: Annotated[
        list[str] | None,
        typer.Option("--difficulty", metavar="D", help="Pick an easy, medium or hard one."),
    ] = None,
    tags: Annotated[
        list[str] | None,
        typer.Option("--tag", metavar="TAG", help="Pick one with this tag, such as `graph`."),
    ] = None,
) -> None:
    """Make a project in which to solve a problem yourself."""
    from solver_dagster.practice.picking import PICKS, Wanted, pick  # `solver judge` needs none.

    around = enter_project(context)
    workspace, record = optional_workspace(context), PracticeRecord()
    settings = workspace.settings
    chosen = language_named(language_name, settings) if language_name else None
    wanted, how = Wanted.read(lists or [], difficulties or [], tags or []), reference.lower()
    with showing_warnings():
        if how in PICKS and not context.args:
            problem = pick(workspace, record, how, wanted)
        elif str(wanted):
            raise BadInput("--list, --difficulty and --tag are for `next`, `random` and `again`")
        else:
            problem, folder = _named(workspace, reference, folder, context.args)
        interface_of(problem)
        folder = folder.expanduser() if folder else _place(problem, around, is_new=how == "again")
        language = chosen or project.language_in(folder, settings)
        language = language or language_named(
            around.language if around else settings.repository.language, settings
        )
        problem = _with_kept_stub(workspace, problem, language)
        written = project.start_project(workspace, record.completed(problem), folder, language)
        source = language.project.source
        if source in written:
            record.note_start(problem)
    if source in written:
        say(f"Started {problem.title} ({problem.difficulty}) in {folder}", style="bold")
    else:
        restored = f", and {' and '.join(written)} written again" if written else ""
        say(f"{folder} was started before. Your files are kept{restored}.", style="bold")
    say(f"  Read {project.STATEMENT}, and write your solution in {source}.")
    say(f"  cd {shlex.quote(str(folder))} && solver judge --watch")
    if not (workspace.exists or library.covers(problem) or can_ask(workspace)):
        say(
            "The library has no exam for this problem, and there is no model key to ask for one. "
            "Only its examples will be judged; `solver send` asks LeetCode.",
            style="dim",
        )
    if problem.answer_rule.several_answers:
        say(project.several_answers_note(language), style="yellow")


def _named(
    workspace: Workspace, reference: str, folder: Path | None, more: list[str]
) -> tuple[Problem, Path | None]:
    """A title needs no quotes. Two plain words that are no title are a PROBLEM and a DIR."""
    title = " ".join([reference, str(folder), *more])
    if more:
        return find_problem(workspace, title), None
    if folder is None or not _MAY_BE_A_TITLE.fullmatch(title):
        return find_problem(workspace, reference), folder
    try:
        return find_problem(workspace, title), None
    except SolverError as no_title:
        try:
            return find_problem(workspace, reference), folder
        except BadInput:
            raise no_title from None


def _place(problem: Problem, around: project.PracticeProject | None, *, is_new: bool) -> Path:
    """Beside the project that the person is in, and not inside it."""
    if around and around.problem.id == problem.id and not is_new:
        return Path(os.path.relpath(around.root))
    first = Path(os.path.relpath(around.root.parent if around else ".")) / problem.id
    places = chain([first], (first.with_name(f"{problem.id}-{at}") for at in count(2)))
    return next(place for place in places if not (is_new and os.path.lexists(place)))


def problem_and_files(
    context: typer.Context,
    reference: str | None,
    files: list[Path],
    open_workspace: Callable[[typer.Context], Workspace],
) -> tuple[Workspace, Problem, list[Path]]:
    """In a folder of `solver start`, whatever was left out is that project's."""
    started = enter_project(context)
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
        raise BadInput(
            "this clone lacks the problem's statement, which is kept out of git; "
            f"`{command}` fetches it"
        )
    else:
        raise BadInput(
            f"give a PROBLEM and a FILE{language.suffix}, "
            "or run this in a folder made by `solver start`"
        )
    interface_of(problem)
    with showing_warnings():
        language = language_of_file(files[0], settings) or language
        problem = _with_kept_stub(workspace, problem, language, started)
        return workspace, PracticeRecord().completed(problem), files


def _with_kept_stub(
    workspace: Workspace,
    problem: Problem,
    language: Language,
    started: project.PracticeProject | None = None,
) -> Problem:
    """Stubs that had to be fetched are added wherever the problem is stored."""
    completed = with_stub(problem, language, workspace.settings)
    if completed.stubs != problem.stubs:
        if workspace.exists:
            ProblemCache.of(workspace).keep_stubs(completed)
        if started:
            project.keep_stubs(started.root, completed)
    return completed


def only_file(files: list[Path]) -> Path:
    if len(files) > 1:
        raise BadInput("give a PROBLEM and one FILE")
    return files[0]


def enter_project(context: typer.Context) -> project.PracticeProject | None:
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
