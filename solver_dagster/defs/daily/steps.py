"""What the day's assets have in common: run a stage, then show what it stored."""

from collections.abc import Callable, Iterator

import dagster as dg

from solver_dagster.daily.day import Day
from solver_dagster.daily.dossier import Dossier
from solver_dagster.daily.proof import NotReady
from solver_dagster.defs.daily import checks, views
from solver_dagster.defs.daily.resources import DayResource
from solver_dagster.defs.failures import as_failure
from solver_dagster.errors import SolverError, WorkFailed

Results = Iterator[dg.AssetCheckResult | dg.AssetObservation | dg.MaterializeResult[None]]


def run_stage(
    context: dg.AssetExecutionContext,
    resource: DayResource,
    stage: Callable[[Day], None],
    view: Callable[[Dossier], views.Metadata],
    observed: Callable[[Dossier], list[views.Metadata]] = lambda _: [],
) -> Results:
    """A stage that fails shows its checks and materialises nothing. A deferred one has none."""
    day, error = resource.open(context.partition_key), None
    try:
        stage(day)
    except SolverError as raised:
        error = raised
    if isinstance(error, NotReady):
        raise as_failure(error)
    dossier = day.stored
    yield from (observation(context, each) for each in (observed(dossier) if dossier else ()))
    if error is None:
        shown = view(dossier) if dossier else {"note": views.RECOVERED}
        yield dg.MaterializeResult(metadata={"problem": day.record.problem, **shown})
    if error is None or isinstance(error, WorkFailed):
        yield from _check_results(context, day)
    if error:
        raise as_failure(error)


def observation(context: dg.AssetExecutionContext, shown: views.Metadata) -> dg.AssetObservation:
    return dg.AssetObservation(context.asset_key, partition=context.partition_key, metadata=shown)


def _check_results(context: dg.AssetExecutionContext, day: Day) -> Iterator[dg.AssetCheckResult]:
    dossier = day.stored
    for spec in context.assets_def.check_specs:
        check: checks.Check = getattr(checks, spec.name)
        result = check(day.services, dossier) if dossier else checks.not_run(views.RECOVERED)
        yield result._replace(check_name=spec.name)
