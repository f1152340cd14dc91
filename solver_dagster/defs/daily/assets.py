"""The day's assets. Their values live in the ledger."""

from collections.abc import Callable, Sequence
from typing import Any

import dagster as dg

from solver_dagster.daily import stages
from solver_dagster.daily.delivering import missing_on_remote
from solver_dagster.defs.daily import checks, views
from solver_dagster.defs.daily.resources import JOB, DayResource
from solver_dagster.defs.daily.steps import Results, observation, run_stage
from solver_dagster.defs.failures import failing_the_step

Context = dg.AssetExecutionContext
PUBLISHED = dg.AssetKey("published_commit")


def problem(context: Context, day: DayResource) -> Results:
    """The problem that the day has claimed: its statement, signature and examples."""
    yield from run_stage(context, day, stages.claim_problem, views.problem)


def difficulty_assessment(context: Context, day: DayResource) -> Results:
    """Jev's score from 0 to 4, apart from LeetCode's label, or why there is none."""
    yield from run_stage(context, day, stages.assess_difficulty, views.assessment)


def exam(context: Context, day: DayResource) -> Results:
    """A reference, a validator and input generators, written without sight of any solution."""
    yield from run_stage(context, day, stages.set_exam, views.exam)


def candidate_solution(context: Context, day: DayResource) -> Results:
    """The attempt that passed, of at most three. Every attempt is an observation."""
    yield from run_stage(context, day, stages.solve, views.solution, views.attempts)


def verification_report(context: Context, day: DayResource) -> Results:
    """Every gate's result, and the digest of the code, problem and exam that they ran on."""
    yield from run_stage(context, day, stages.report, views.report)


def published_commit(context: Context, day: DayResource) -> Results:
    """The commit on the main branch. A dry run or an open pull request is an observation."""
    today = day.open(context.partition_key)
    with failing_the_step():
        stages.publish(today)
    if today.record.outcome == "published":
        yield dg.MaterializeResult(metadata=views.delivery(today.record))
    else:
        yield observation(context, views.delivery(today.record))


def delivered(context: dg.AssetCheckExecutionContext, day: DayResource) -> dg.AssetCheckResult:
    """A fresh fetch finds the verified module on the main branch."""
    today = day.open(context.partition_key)
    with failing_the_step():
        missing = missing_on_remote(today.services, today.record)
    return dg.AssetCheckResult(passed=missing is None, description=missing)


def build_assets(days: dg.DailyPartitionsDefinition, *, sonar: bool) -> list[dg.AssetsDefinition]:
    def asset(
        body: Callable[..., Results], gates: Sequence[checks.Check] = (), **more: Any
    ) -> dg.AssetsDefinition:
        specs = [
            dg.AssetCheckSpec(
                gate.__name__,
                asset=body.__name__,
                description=gate.__doc__,
                blocking=True,
                partitions_def=days,
            )
            for gate in gates
        ]
        return dg.asset(body, partitions_def=days, group_name=JOB, check_specs=specs, **more)

    attempt_gates = [checks.output_contract, checks.judge_accepted, checks.local_checks]
    report_gates = [checks.coverage, checks.sonar_gate] if sonar else [checks.coverage]
    both = ["verification_report", "difficulty_assessment"]
    return [
        asset(problem, [checks.rust_supported]),
        asset(difficulty_assessment, deps=["problem"]),
        asset(exam, [checks.exam_trusted], deps=["problem"]),
        asset(candidate_solution, attempt_gates, deps=["exam"]),
        asset(verification_report, report_gates, deps=["candidate_solution"]),
        asset(published_commit, deps=both, output_required=False),
        dg.asset_check(asset=PUBLISHED, partitions_def=days, description=delivered.__doc__)(
            delivered
        ),
    ]
