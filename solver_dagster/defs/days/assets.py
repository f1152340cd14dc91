"""The day's assets. Their values live in the ledger. Only a stage that has passed is green."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import dagster as dg

from solver_dagster.core.errors import SolverError, WorkFailed
from solver_dagster.days import stages
from solver_dagster.days.day import Day
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.defs.days import views
from solver_dagster.defs.days.checks import results_after_rejection
from solver_dagster.defs.days.limit import pool_of
from solver_dagster.defs.days.resources import JOB, RESOURCE, Rejected, day_in
from solver_dagster.defs.markdown import Metadata
from solver_dagster.defs.names import Names
from solver_dagster.defs.runs import as_failure

Context = dg.AssetExecutionContext
Results = Iterator[dg.AssetCheckEvaluation | dg.AssetObservation | dg.MaterializeResult[None]]


def define_assets(
    names: Names, days: dg.DailyPartitionsDefinition, freshness: dg.FreshnessPolicy | None
) -> list[dg.AssetsDefinition]:
    asset = partial(
        dg.asset,
        key_prefix=list(names.prefix) or None,
        partitions_def=days,
        group_name=names.of(JOB),
        required_resource_keys={names.of(RESOURCE)},
        output_required=False,
    )

    def run(
        context: Context, stage: Callable[[Day], None], show: Callable[[Day], Results]
    ) -> Results:
        try:
            day = day_in(names, context).run_stage(context, stage)
        except Rejected as rejected:
            yield from _rejection(context, rejected.day)
            raise as_failure(rejected.failure) from rejected.failure
        if day:
            yield from show(day)

    @asset(pool=pool_of(names))
    def problem(context: Context) -> Results:
        """The problem that the day has claimed: its statement, signature and examples."""
        yield from run(context, stages.claim_problem, _claimed)

    @asset(deps=[problem])
    def difficulty_assessment(context: Context) -> Results:
        """The difficulty from 0 to 4 according to Jev, an AI model, or why it was not rated."""
        yield from run(context, stages.assess_difficulty, partial(_shown, views.assessment))

    @asset(deps=[problem])
    def exam(context: Context) -> Results:
        """A reference, a validator and input generators, written without sight of any solution."""
        yield from run(context, stages.set_exam, partial(_shown, views.exam))

    @asset(deps=[exam])
    def candidate_solution(context: Context) -> Results:
        """At most three attempts, each an observation. It is green only if one has passed."""
        yield from run(context, stages.find_solution, partial(_solution, context))

    @asset(deps=[candidate_solution])
    def verification_report(context: Context) -> Results:
        """Every gate's result, and the digest of the code, problem and exam that they ran on."""
        yield from run(context, stages.report, partial(_shown, views.report))

    @asset(deps=[verification_report, difficulty_assessment], freshness_policy=freshness)
    def published_commit(context: Context) -> Results:
        """The commit on the main branch. A dry run or an open pull request is an observation."""
        yield from run(context, stages.publish, partial(_delivery, context))

    return [
        problem,
        difficulty_assessment,
        exam,
        candidate_solution,
        verification_report,
        published_commit,
    ]


def observation(context: Context, shown: Metadata) -> dg.AssetObservation:
    title = f"Attempt {shown['attempt']}: {shown['result']}" if "attempt" in shown else None
    return dg.AssetObservation(context.asset_key, title, shown, context.partition_key)


def _claimed(day: Day) -> Results:
    return _shown(partial(views.problem, language=day.services.language), day)


def _shown(view: Callable[[SolveRecord], Metadata], day: Day) -> Results:
    shown = view(solve) if (solve := day.stored) else {"note": views.RECOVERED}
    yield dg.MaterializeResult(metadata={"problem": day.record.problem, **shown})


def _attempts(context: Context, day: Day) -> Results:
    for attempt in views.attempts(solve) if (solve := day.stored) else ():
        yield observation(context, attempt)


def _solution(context: Context, day: Day) -> Results:
    yield from _attempts(context, day)
    yield from _shown(views.solution, day)


def _rejection(context: Context, day: Day) -> Results:
    asset = context.asset_key.path[-1]
    if asset == "candidate_solution":
        yield from _attempts(context, day)
    for check, it in results_after_rejection(asset, day.stored).items():
        if check != "sonar_gate" or day.services.settings.sonar.configured:
            yield dg.AssetCheckEvaluation(
                context.asset_key,
                check,
                it.passed,
                it.metadata,
                severity=it.severity,
                description=it.description,
                blocking=True,
                partition=context.partition_key,
            )


def _delivery(context: Context, day: Day) -> Results:
    """The remote is read before the partition turns green, since no check can take that back."""
    if day.record.outcome != "published":
        yield observation(context, views.delivery(day.record))
        return
    with suppress(SolverError):  # The check reads it again, and fails the run.
        if missing := day.missing_on_remote:
            yield dg.AssetCheckEvaluation(
                context.asset_key,
                "delivered",
                False,
                description=missing,
                partition=context.partition_key,
            )
            raise as_failure(WorkFailed(missing, reason=day.record.reason))
    yield dg.MaterializeResult(metadata=views.delivery(day.record))
