"""Shows the progress of long work on standard error, from what the product logs."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)

from solver_dagster.cli.output import console, printable, warn


@contextmanager
def showing_progress(total: int | None = None) -> Iterator[Callable[[], None]]:
    """A spinner, or with `total` a bar that the yielded function advances.

    Without a terminal a single piece of work prints each step as a line, and a bar prints nothing.
    """
    screen = console(stderr=True)
    counts = [BarColumn(), MofNCompleteColumn()] if total else []
    progress = Progress(
        SpinnerColumn(),
        *counts,
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=screen,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not screen.is_terminal,
    )
    task = progress.add_task("Starting", total=total)

    def show(step: str) -> None:
        if screen.is_terminal:
            progress.update(task, description=step.partition("\n")[0])
        elif total is None:
            screen.print(step, soft_wrap=True)

    with showing_warnings(show), progress:
        yield lambda: progress.advance(task)


@contextmanager
def showing_warnings(show_step: Callable[[str], None] = lambda _: None) -> Iterator[None]:
    """What is logged below a warning goes to `show_step`."""

    class Steps(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            show = warn if record.levelno >= logging.WARNING else show_step
            show(printable(record.getMessage()))

    logger, handler = logging.getLogger("solver_dagster"), Steps()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
