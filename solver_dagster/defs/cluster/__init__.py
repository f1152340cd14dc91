"""Whole days on Celery workers. These modules need the `cluster` extra."""

from solver_dagster.core.errors import ToolMissing

try:
    import dagster_celery  # noqa: F401
except ModuleNotFoundError as error:
    raise ToolMissing("workers need the `cluster` extra: pip install '.[cluster]'") from error
