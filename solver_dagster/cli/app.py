"""The entry point: finds the command, and turns errors into a message and an exit status."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module, metadata
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

from solver_dagster.cli.output import print_error
from solver_dagster.core.errors import SolverError, Unavailable

# Each module is imported only for its own commands, so that `solver status` starts at once.
COMMANDS = {
    "init": ("init",),
    "demo": ("demo",),
    "doctor": ("doctor",),
    "run": ("run", "backfill"),
    "status": ("status",),
    "show": ("show",),
    "queue": ("add", "submit"),
    "pages": ("pages",),
    "verify": ("verify",),
    "start": ("start",),
    "judge": ("judge",),
    "problem": ("problem",),
    "models": ("check-models", "maintain-models"),
    "up": ("up", "worker"),
    "backup": ("backup", "restore"),
    "ticket": ("ticket",),
    "inbox": ("inbox", "answer", "allow", "pause", "resume"),
    "duty": ("duty",),
    "automation": ("automation", "employee"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        with _sparing_the_imports():
            app = _build_app(_command_in(arguments))
        app(arguments, prog_name="solver")
    except SystemExit as ending:
        return int(ending.code or 0)
    except SolverError as error:
        print_error(error)
        return error.exit_status
    except OSError as error:
        print_error(Unavailable(f"{error.filename or 'a file'}: {error.strerror or error}"))
        return Unavailable.exit_status
    except Exception as error:
        if os.environ.get("SOLVER_DEBUG"):
            raise
        mend = "this is a fault in solver-dagster; SOLVER_DEBUG=1 shows where"
        print_error(SolverError(f"{type(error).__name__}: {error} ({mend})"))
        return SolverError.exit_status
    return 0


@contextmanager
def _sparing_the_imports() -> Iterator[None]:
    """Imports make no garbage. Searching them for it, as they load and on exit, takes 0.3 s."""
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _command_in(arguments: list[str]) -> str | None:
    words = (word for before, word in pairwise(["", *arguments]) if before != "--workspace")
    return next((word for word in words if not word.startswith("-")), None)


def _build_app(command: str | None) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    owners = [module for module, commands in COMMANDS.items() if command in commands]
    for module in owners or COMMANDS:
        app.add_typer(import_module(f"solver_dagster.cli.{module}").app)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(metadata.version("solver-dagster"))
        raise typer.Exit


def _options(
    context: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The folder that holds solver.toml. Else SOLVER_WORKSPACE, else this folder.",
        ),
    ] = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Scheduled AI work whose completion can be verified."""
    context.obj = workspace
