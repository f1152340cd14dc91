"""The product's errors as Dagster step failures."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from solver_dagster.config.secrets import redact
from solver_dagster.errors import SolverError


def as_failure(error: SolverError) -> dg.Failure:
    # Dagster stores the whole chain of causes, and a library's message can quote a key.
    error.args = (redact(str(error)),)
    error.__cause__ = error.__context__ = None
    failure = dg.Failure(str(error), metadata={"reason": error.reason}, allow_retries=False)
    failure.__cause__ = error
    return failure


@contextmanager
def failing_the_step() -> Iterator[None]:
    """A `SolverError` raised inside turns the run red, and `Launcher.run` raises it again."""
    try:
        yield
    except SolverError as error:
        raise as_failure(error) from error
