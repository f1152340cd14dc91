"""The day's assets. Their values live in the ledger. A day that waits materialises nothing."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import dagster as dg

from solver_dagster.core.errors import SolverError, WorkFailed
from solver_dagster.days import stages
from solver_dagster.days.day import Day
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.defs.days import views
from solver_dagster.defs.days.resources import JOB, PUBLISHED, DayResource
from solver_dagster.defs.markdown import Metadata
from solver_dagster.defs.runs import as_failure

Context = dg.AssetExecutionContext
Results = Iterator[dg.AssetCheckEvaluation | dg.AssetObservation | dg.MaterializeResult[None]]


def define_assets(days: dg.DailyPartitionsDefinition) -> list[dg.AssetsDefinition]:
    @dg.asset(partitions_def=days, group_name=JOB, output_required=False)
    def problem(context: Context, day: DayResource) -> Results:
        """The problem that the day has claimed: its statement, signature and examples."""
        yield from _shown(day.run_stage(context, stages.claim_problem), views.problem)

    @dg.asset(deps=[problem], partitions_def=days, group_name=JOB, output_required=False)
    def difficulty_assessment(context: Context, day: DayResource) -> Results:
        """Jev's score from 0 to 4, apart from LeetCode's label, or why there is none."""
        yield from _shown(day.run_stage(context, stages.assess_difficulty), views.assessment)

    @dg.asset(deps=[problem], partitions_def=days, group_name=JOB, output_required=False)
    def exam(context: Context, day: DayResource) -> Results:
        """A reference, a validator and input generators, written without sight of any solution."""
        yield from _shown(day.run_stage(context, stages.set_exam), views.exam)

    @dg.asset(deps=[exam], partitions_def=days, group_name=JOB, output_required=False)
    def candidate_solution(context: Context, day: DayResource) -> Results:
        """At most three attempts, each an observation. Its checks say whether one passed."""
        today = day.run_stage(context, stages.find_solution)
        for attempt in views.attempts(today.stored) if today and today.stored else ():
            yield observation(context, attempt)
        yield from _shown(today, views.solution)

    @dg.asset(deps=[candidate_solution], partitions_def=days, group_name=JOB, output_required=False)
    def verification_report(context: Context, day: DayResource) -> Results:
        """Every gate's result, and the digest of the code, problem and exam that they ran on."""
        yield from _shown(day.run_stage(context, stages.report), views.report)

    @dg.asset(
        deps=[verification_report, difficulty_assessment],
        partitions_def=days,
        group_name=JOB,
        output_required=False,
    )
    def published_commit(context: Context, day: DayResource) -> Results:
        """The commit on the main branch. A dry run or an open pull request is an observation."""
        if today := day.run_stage(context, stages.publish):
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
                PUBLISHED, "delivered", False, description=missing, partition=context.partition_key
            )
            raise as_failure(WorkFailed(missing, reason=day.record.reason))
    yield dg.MaterializeResult(metadata=views.delivery(day.record))
