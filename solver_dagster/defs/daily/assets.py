"""The day's assets. Their values live in the ledger."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from solver_dagster.daily import stages
from solver_dagster.daily.day import Day
from solver_dagster.daily.delivering import missing_on_remote
from solver_dagster.defs.daily import checks, views
from solver_dagster.defs.daily.resources import DayResource
from solver_dagster.defs.daily.steps import Results, run_stage
from solver_dagster.defs.failures import failing_the_step

Context = dg.AssetExecutionContext
PUBLISHED = dg.AssetKey("published_commit")


def build_assets(days: dg.DailyPartitionsDefinition, *, sonar: bool) -> list[dg.AssetsDefinition]:
    gates: dict[str, Sequence[checks.Check]] = {
        "problem": [checks.rust_supported],
        "exam": [checks.exam_trusted],
        "candidate_solution": [checks.output_contract, checks.judge_accepted, checks.local_checks],
        "verification_report": [checks.coverage, checks.sonar_gate] if sonar else [checks.coverage],
    }

    def asset(name: str, group: str, kinds: set[str], **options: Any) -> Any:
        specs = [
            dg.AssetCheckSpec(
                check.__name__,
                asset=name,
                description=check.__doc__,
                blocking=True,
                partitions_def=days,
            )
            for check in gates.get(name, ())
        ]
        return dg.asset(
            partitions_def=days, group_name=group, kinds=kinds, check_specs=specs, **options
        )

    @asset("problem", "prepare", {"graphql"})
    def problem(context: Context, day: DayResource) -> Results:
        """The problem that the day has claimed: its statement, signature and examples."""
        today = day.open(context.partition_key)
        yield from run_stage(today, stages.claim_problem, views.problem, gates["problem"])

    @asset("difficulty_assessment", "prepare", {"python"}, deps=[problem])
    def difficulty_assessment(context: Context, day: DayResource) -> Results:
        """Jev's score from 0 to 4, apart from LeetCode's label, or why there is none."""
        today = day.open(context.partition_key)
        yield from run_stage(today, stages.assess_difficulty, views.assessment)

    @asset("exam", "prepare", {"python"}, deps=[problem])
    def exam(context: Context, day: DayResource) -> Results:
        """A reference, a validator and input generators, written without sight of any solution."""
        today = day.open(context.partition_key)
        yield from run_stage(today, stages.set_exam, views.exam, gates["exam"])

    @asset("candidate_solution", "solve", {"rust"}, deps=[exam])
    def candidate_solution(context: Context, day: DayResource) -> Results:
        """The attempt that passed, of at most three. Every attempt is an observation."""
        today = day.open(context.partition_key)
        try:
            yield from run_stage(today, stages.solve, views.solution, gates["candidate_solution"])
        finally:
            for metadata in _attempts(today):
                _observe(context, metadata)

    @asset("verification_report", "solve", {"rust"}, deps=[candidate_solution])
    def verification_report(context: Context, day: DayResource) -> Results:
        """Every gate's result, and the digest of the code, problem and exam that they ran on."""
        today = day.open(context.partition_key)
        yield from run_stage(today, stages.report, views.report, gates["verification_report"])

    needs = [verification_report, difficulty_assessment]

    @asset("published_commit", "publish", {"git"}, deps=needs, output_required=False)
    def published_commit(context: Context, day: DayResource) -> Results:
        """The commit on the main branch. A dry run or an open pull request is an observation."""
        today = day.open(context.partition_key)
        with failing_the_step():
            stages.publish(today)
        if today.record.outcome == "published":
            yield dg.MaterializeResult(metadata=views.delivery(today.record))
        else:
            _observe(context, views.delivery(today.record))

    @dg.asset_check(asset=PUBLISHED, partitions_def=days)
    def delivered(context: dg.AssetCheckExecutionContext, day: DayResource) -> dg.AssetCheckResult:
        """A fresh fetch finds the verified module on the main branch."""
        today = day.open(context.partition_key)
        with failing_the_step():
            missing = missing_on_remote(today.services, today.record)
        return dg.AssetCheckResult(passed=missing is None, description=missing)

    return [
        problem,
        difficulty_assessment,
        exam,
        candidate_solution,
        verification_report,
        published_commit,
        delivered,
    ]


def _attempts(day: Day) -> Iterator[views.Metadata]:
    solution = dossier.solution() if (dossier := day.stored) else None
    return map(views.attempt, solution.attempts if solution else ())


def _observe(context: Context, metadata: views.Metadata) -> None:
    observation = dg.AssetObservation(
        context.asset_key, partition=context.partition_key, metadata=metadata
    )
    context.log_event(observation)
