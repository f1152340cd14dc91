"""What the day's assets have in common: run a stage, then show what it stored."""

from collections.abc import Callable, Iterator

import dagster as dg

from solver_dagster.daily.day import Day
from solver_dagster.daily.dossier import Dossier
from solver_dagster.daily.proof import NotReady
from solver_dagster.defs.daily import checks, views
from solver_dagster.defs.daily.resources import DayResource
from solver_dagster.defs.failures import failing_the_step
from solver_dagster.errors import WorkFailed

Results = Iterator[dg.AssetCheckResult | dg.MaterializeResult[None]]


def run_stage(
    context: dg.AssetExecutionContext,
    resource: DayResource,
    stage: Callable[[Day], None],
    view: Callable[[Dossier], views.Metadata],
) -> Results:
    """A stage that fails shows its checks and materialises nothing. A deferred one has none."""
    day = resource.open(context.partition_key)
    with failing_the_step():
        try:
            stage(day)
        except NotReady:
            raise
        except WorkFailed:
            yield from _check_results(context, day)
            raise
    shown = view(dossier) if (dossier := day.stored) else {"note": views.RECOVERED}
    yield dg.MaterializeResult(metadata={"problem": day.record.problem, **shown})
    yield from _check_results(context, day)


def observe(context: dg.AssetExecutionContext, metadata: views.Metadata) -> None:
    context.log_event(
        dg.AssetObservation(context.asset_key, partition=context.partition_key, metadata=metadata)
    )


def _check_results(context: dg.AssetExecutionContext, day: Day) -> Iterator[dg.AssetCheckResult]:
    dossier = day.stored
    for spec in context.assets_def.check_specs:
        check: checks.Check = getattr(checks, spec.name)
        recovered = dg.AssetCheckResult(passed=True, description=views.RECOVERED)
        yield (check(day.services, dossier) if dossier else recovered)._replace(
            check_name=spec.name
        )
