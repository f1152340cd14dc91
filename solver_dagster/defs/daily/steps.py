"""What the day's assets have in common: run a stage, then show what it stored."""

from collections.abc import Callable, Iterator, Sequence

import dagster as dg

from solver_dagster.daily.day import Day
from solver_dagster.daily.dossier import Dossier
from solver_dagster.daily.proof import NotReady
from solver_dagster.defs.daily import views
from solver_dagster.defs.daily.checks import Check
from solver_dagster.defs.failures import failing_the_step
from solver_dagster.errors import WorkFailed

Results = Iterator[dg.AssetCheckResult | dg.MaterializeResult[None]]


def run_stage(
    day: Day,
    stage: Callable[[Day], None],
    view: Callable[[Dossier], views.Metadata],
    checks: Sequence[Check] = (),
) -> Results:
    """A stage that fails shows its checks and materialises nothing. A deferred one has no checks."""
    with failing_the_step():
        try:
            stage(day)
        except NotReady:
            raise
        except WorkFailed:
            yield from _evaluate(day, checks)
            raise
    yield from _evaluate(day, checks)
    shown = view(dossier) if (dossier := day.stored) else {"note": views.RECOVERED}
    yield dg.MaterializeResult(metadata={"problem": day.record.problem, **shown})


def _evaluate(day: Day, checks: Sequence[Check]) -> Iterator[dg.AssetCheckResult]:
    dossier = day.stored
    for check in checks:
        recovered = dg.AssetCheckResult(passed=True, description=views.RECOVERED)
        result = check(day.services, dossier) if dossier else recovered
        yield result._replace(check_name=check.__name__)
