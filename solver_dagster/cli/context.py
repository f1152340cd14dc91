"""What a command needs to start: its workspace and, to run work, Dagster."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solver_dagster.core.config.workspace import Workspace

if TYPE_CHECKING:
    from solver_dagster.host.launch import Launcher

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object per line.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Verify, but publish nothing.")]
NewExam = Annotated[
    bool, typer.Option("--new-exam", help="Ask for a fresh exam in place of the stored one.")
]
LanguageName = Annotated[
    str | None,
    typer.Option("--language", metavar="L", help="The language: rust, python, cpp or java."),
]
ExamFile = Annotated[
    Path | None, typer.Option(metavar="FILE.py", help="Judge with this exam of your own.")
]


def open_workspace(context: typer.Context) -> Workspace:
    return Workspace.open(context.obj)


def optional_workspace(context: typer.Context) -> Workspace:
    """For commands that also work with none. Check `exists` before touching its state."""
    return Workspace.open_or_default(context.obj)


def launcher(workspace: Workspace) -> "Launcher":
    """A context manager. Importing Dagster takes a second, so only commands that run work do."""
    from solver_dagster.defs.pipeline import build_definitions
    from solver_dagster.host.launch import Launcher

    return Launcher(workspace, build_definitions(workspace))
