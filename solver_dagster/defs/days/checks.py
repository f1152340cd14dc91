"""The gates, as blocking checks over stored results. `days.proof` is the lock behind them."""

from collections.abc import Iterator
from functools import partial

import dagster as dg

from solver_dagster.core.markdown import inline
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.defs.days import views
from solver_dagster.defs.days.resources import PUBLISHED, RESOURCE, day_in
from solver_dagster.defs.names import Names
from solver_dagster.defs.runs import failing_the_step

Context = dg.AssetCheckExecutionContext

_GATES_OF_AN_ATTEMPT = {
    "output_contract": (
        ["contract"],
        "The stub's signatures, unit tests, and no unsafe, file, network or process access.",
    ),
    "judge_accepted": (
        ["judge"],
        "The product's own driver found no fault on the examples or the exam's inputs.",
    ),
    "local_checks": (
        ["format", "tests", "clippy", "lint", "coverage", "snippet"],
        "The formatter, the tests, the linter, line coverage, and the snippet for LeetCode.",
    ),
}


def define_checks(
    names: Names, days: dg.DailyPartitionsDefinition, *, sonar: bool
) -> list[dg.AssetsDefinition]:
    day, resources = partial(day_in, names), {names.of(RESOURCE)}
    gate = partial(
        dg.asset_check, blocking=True, partitions_def=days, required_resource_keys=resources
    )

    @gate(
        asset=names.asset("problem"),
        description="The problem is free, has a Rust stub and can be judged.",
    )
    def rust_supported(context: Context) -> dg.AssetCheckResult:
        if (solve := day(context).stored(context)) is None:
            return not_run()
        return dg.AssetCheckResult(passed=solve.problem.unsupported is None)

    @gate(
        asset=names.asset("exam"),
        description="Its reference reproduces the examples, and it generates enough valid inputs.",
    )
    def exam_trusted(context: Context) -> dg.AssetCheckResult:
        allowed = day(context).workspace.open().settings.judge.allow_examples_only
        return trust_in_exam(day(context).stored(context), examples_only=allowed)

    # One step, so that a failed gate does not hide the results of the others.
    @dg.multi_asset_check(
        specs=[
            dg.AssetCheckSpec(
                name,
                asset=names.asset("candidate_solution"),
                description=text,
                blocking=True,
                partitions_def=days,
            )
            for name, (_, text) in _GATES_OF_AN_ATTEMPT.items()
        ],
        can_subset=True,
        name=names.of("attempt_gates"),
        required_resource_keys=resources,
    )
    def attempt_gates(context: Context) -> Iterator[dg.AssetCheckResult]:
        solve = day(context).stored(context)
        for key in sorted(context.selected_asset_check_keys):
            yield gates_of_attempt(solve, key.name)

    @gate(
        asset=names.asset("verification_report"),
        description="The tests run enough of the solution's lines.",
    )
    def coverage(context: Context) -> dg.AssetCheckResult:
        return gate_of_report(day(context).stored(context), "coverage")

    @gate(
        asset=names.asset("verification_report"),
        description="SonarQube Cloud's quality gate said OK.",
    )
    def sonar_gate(context: Context) -> dg.AssetCheckResult:
        return gate_of_report(day(context).stored(context), "sonar")

    @gate(
        asset=names.asset(PUBLISHED),
        description="A fresh fetch finds the verified module on the main branch.",
    )
    def delivered(context: Context) -> dg.AssetCheckResult:
        with failing_the_step():
            missing = day(context).missing_on_remote(context)
        return dg.AssetCheckResult(passed=missing is None, description=missing and inline(missing))

    always = [rust_supported, exam_trusted, attempt_gates, coverage, delivered]
    return [*always, sonar_gate] if sonar else [*always]


def results_after_rejection(
    asset: str, solve: SolveRecord | None
) -> dict[str, dg.AssetCheckResult]:
    """The checks of an asset whose step fails for a gate, so that their own steps do not run."""
    if asset == "exam":
        return {"exam_trusted": trust_in_exam(solve, examples_only=False)}
    if asset == "candidate_solution":
        return {check: gates_of_attempt(solve, check) for check in _GATES_OF_AN_ATTEMPT}
    gates = (
        {"coverage": "coverage", "sonar_gate": "sonar"} if asset == "verification_report" else {}
    )
    return {check: gate_of_report(solve, gate) for check, gate in gates.items()}


def trust_in_exam(solve: SolveRecord | None, *, examples_only: bool) -> dg.AssetCheckResult:
    if solve is None or (written := solve.exams()) is None:
        return not_run()
    if written.trusted:
        return dg.AssetCheckResult(passed=True)
    return dg.AssetCheckResult(
        passed=False,
        severity=dg.AssetCheckSeverity.WARN if examples_only else dg.AssetCheckSeverity.ERROR,
        description="The solution will be judged on the examples alone."
        if examples_only
        else "There is no usable exam.",
        metadata=views.exam(solve),
    )


def gates_of_attempt(solve: SolveRecord | None, check: str) -> dg.AssetCheckResult:
    """The check's result for the accepted attempt, or for the last one if none was accepted."""
    if not ((solution := solve and solve.solution()) and solution.attempts):
        return not_run(check=check)
    made = solution.accepted or solution.attempts[-1]
    gates = [
        gate for gate in made.verification.gates if gate.name in _GATES_OF_AN_ATTEMPT[check][0]
    ]
    statuses = {gate.status for gate in gates}
    summary = ", ".join(f"{gate.name} {gate.status}" for gate in gates)
    description = f"Attempt {made.number} of {len(solution.attempts)}: {summary}."
    if check == "judge_accepted" and solution.dispute:
        disputed = inline(f"No two witnesses agree: {solution.dispute}.")
        return dg.AssetCheckResult(
            passed=False, check_name=check, description=disputed, metadata=views.attempt(made)
        )
    if "skipped" in statuses and "failed" not in statuses:
        return not_run(description, check)
    passed = statuses == {"passed"}
    shown = {gate.name: gate.detail for gate in gates} if passed else views.attempt(made)
    if passed and check == "judge_accepted":  # A repaired day has counterexamples too.
        for earlier in solution.attempts[: made.number - 1]:
            case = (judged := earlier.verification.judgement) and judged.counterexample
            found = views.counterexample(case or None).items()
            shown |= {f"attempt {earlier.number} {name}": value for name, value in found}
    return dg.AssetCheckResult(
        passed=passed, check_name=check, description=description, metadata=shown
    )


def gate_of_report(solve: SolveRecord | None, name: str) -> dg.AssetCheckResult:
    if not (report := solve and solve.report()) or (gate := report.gate(name)).status == "skipped":
        return not_run()
    return dg.AssetCheckResult(passed=gate.status == "passed", description=inline(gate.detail))


def not_run(
    description: str = "This ledger holds no such result for this day.", check: str | None = None
) -> dg.AssetCheckResult:
    """A check has no third state, and one that did not run must not look passed."""
    warning = dg.AssetCheckSeverity.WARN
    return dg.AssetCheckResult(
        passed=False, check_name=check, severity=warning, description=description
    )
