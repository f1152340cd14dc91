"""The day's assets. Their values live in the ledger. A day that waits materialises nothing."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import dagster as dg

from solver_dagster.core.errors import SolverError, WorkFailed
from solver_dagster.days import stages
from solver_dagster.days.day import Day
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.defs.days import views
from solver_dagster.defs.days.limit import pool_of
from solver_dagster.defs.days.resources import JOB, RESOURCE, day_in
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

    def run(context: Context, stage: Callable[[Day], None]) -> Day | None:
        return day_in(names, context).run_stage(context, stage)

    @asset(pool=pool_of(names))
    def problem(context: Context) -> Results:
        """The problem that the day has claimed: its statement, signature and examples."""
        yield from _shown(run(context, stages.claim_problem), views.problem)

    @asset(deps=[problem])
    def difficulty_assessment(context: Context) -> Results:
        """Jev's score from 0 to 4, apart from LeetCode's label, or why there is none."""
        yield from _shown(run(context, stages.assess_difficulty), views.assessment)

    @asset(deps=[problem])
    def exam(context: Context) -> Results:
        """A reference, a validator and input generators, written without sight of any solution."""
        yield from _shown(run(context, stages.set_exam), views.exam)

    @asset(deps=[exam])
    def candidate_solution(context: Context) -> Results:
        """At most three attempts, each an observation. Its checks say whether one passed."""
        today = run(context, stages.find_solution)
        for attempt in views.attempts(today.stored) if today and today.stored else ():
            yield observation(context, attempt)
        yield from _shown(today, views.solution)

    @asset(deps=[candidate_solution])
    def verification_report(context: Context) -> Results:
        """Every gate's result, and the digest of the code, problem and exam that they ran on."""
        yield from _shown(run(context, stages.report), views.report)

    @asset(deps=[verification_report, difficulty_assessment], freshness_policy=freshness)
    def published_commit(context: Context) -> Results:
        """The commit on the main branch. A dry run or an open pull request is an observation."""
        if today := run(context, stages.publish):
            yield from _delivery(context, today)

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


def _shown(day: Day | None, view: Callable[[SolveRecord], Metadata]) -> Results:
    if day:
        shown = view(solve) if (solve := day.stored) else {"note": views.RECOVERED}
        yield dg.MaterializeResult(metadata={"problem": day.record.problem, **shown})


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
