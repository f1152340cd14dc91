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

# The sections of `solver --help`, and in each the modules of `cli` with their commands.
GROUPS: dict[str, dict[str, tuple[str, ...]]] = {
    "Get started": {"demo": ("demo",), "init": ("init",), "doctor": ("doctor",)},
    "Run unattended": {
        "up": ("up", "worker"),
        "status": ("status",),
        "inbox": ("inbox", "answer", "allow", "pause", "resume"),
    },
    "Days": {
        "run": ("run", "backfill"),
        "show": ("show",),
        "queue": ("add", "submit"),
        "verify": ("verify",),
        "pages": ("pages",),
    },
    "Practice": {
        "start": ("start",),
        "judge": ("judge",),
        "practice": ("hint", "progress"),
        "send": ("send",),
        "problem": ("problem",),
    },
    "Duties, scheduled tasks and tickets": {
        "duty": ("duty",),
        "automation": ("automation", "employee"),
        "ticket": ("ticket",),
    },
    "Upkeep": {"models": ("check-models", "maintain-models"), "backup": ("backup", "restore")},
}
COMMANDS = {module: names for group in GROUPS.values() for module, names in group.items()}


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
        mend = "this is a fault in solver-dagster; run with SOLVER_DEBUG=1 to see the traceback"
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
    # Each module is imported only for its own commands, so that `solver status` starts at once.
    wanted = [module for module, names in COMMANDS.items() if command in names] or COMMANDS
    for title, group in GROUPS.items():
        for module in (module for module in group if module in wanted):
            own = import_module(f"solver_dagster.cli.{module}").app
            for each in (*own.registered_commands, *own.registered_groups):
                each.rich_help_panel = title
            app.add_typer(own)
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
            help="The folder that holds solver.toml. By default, SOLVER_WORKSPACE or this folder.",
        ),
    ] = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Scheduled AI work whose completion can be verified."""
    context.obj = workspace
