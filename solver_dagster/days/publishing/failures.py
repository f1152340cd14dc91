"""Failed days, kept on a branch of their own so that a runner with no state can learn of them."""

from collections.abc import Iterable

from pydantic import TypeAdapter, ValidationError

from solver_dagster.core.git.tree import Tree
from solver_dagster.core.text import short_line
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.publication import FailedDay

PATH = "failed-days.json"
_DETAIL_LIMIT = 500
_FAILURES = TypeAdapter(list[FailedDay])


def read(tree: Tree) -> list[FailedDay]:
    try:
        return _FAILURES.validate_json(tree.read(PATH) or "[]")
    except ValidationError as error:
        fault = error.errors()[0]
        raise layout.broken(
            f"{PATH} on the branch {layout.FAILURES_BRANCH}",
            f"is not a list of failed days (at {list(fault['loc'])}: {fault['msg']})",
        ) from None


def adding(recorded: Iterable[FailedDay], failure: FailedDay) -> list[FailedDay]:
    """One record for each day and problem, oldest first. A retry replaces its day's record."""
    records = {(old.day, old.problem_id): old for old in recorded}
    key = failure.day, failure.problem_id
    # Another runner may have recorded days that this one knows nothing of.
    known = sum(name == failure.problem_id for _, name in records)
    update = {
        "failures": max(failure.failures, records[key].failures if key in records else known + 1),
        "detail": short_line(failure.detail, _DETAIL_LIMIT),
    }
    records[key] = failure.model_copy(update=update)
    return sorted(records.values(), key=lambda record: record.day)


def render(failures: list[FailedDay]) -> str:
    return layout.to_json(_FAILURES.dump_python(failures, mode="json"))
