"""Asset checks display what the stages stored. They stop a run; the lock is in `daily.proof`."""

from collections.abc import Callable

import dagster as dg

from solver_dagster.daily.dossier import Dossier
from solver_dagster.daily.services import Services
from solver_dagster.defs.daily import views

Check = Callable[[Services, Dossier], dg.AssetCheckResult]

_LOCAL_GATES = ("format", "tests", "clippy", "coverage", "snippet")


def rust_supported(_services: Services, dossier: Dossier) -> dg.AssetCheckResult:
    """The problem is free, has a Rust stub and can be judged."""
    return dg.AssetCheckResult(passed=dossier.problem.unsupported is None)


def exam_trusted(services: Services, dossier: Dossier) -> dg.AssetCheckResult:
    """Its reference reproduces the examples, and its generators give enough valid inputs."""
    sitting = dossier.sitting()
    if sitting and sitting.trusted:
        return dg.AssetCheckResult(passed=True)
    allowed = services.settings.judge.allow_examples_only
    return dg.AssetCheckResult(
        passed=False,
        severity=dg.AssetCheckSeverity.WARN if allowed else dg.AssetCheckSeverity.ERROR,
        description="The examples alone will judge." if allowed else "There is no usable exam.",
        metadata=views.exam(dossier),
    )


def output_contract(_services: Services, dossier: Dossier) -> dg.AssetCheckResult:
    """The stub's signatures, unit tests, and no unsafe, file, network or process access."""
    return _gates_of_attempt(dossier, "contract")


def judge_accepted(_services: Services, dossier: Dossier) -> dg.AssetCheckResult:
    """The product's own driver found no fault on the examples or the exam's inputs."""
    return _gates_of_attempt(dossier, "judge")


def local_checks(_services: Services, dossier: Dossier) -> dg.AssetCheckResult:
    """rustfmt, the unit tests, Clippy, line coverage, and the snippet for LeetCode."""
    return _gates_of_attempt(dossier, *_LOCAL_GATES)


def coverage(_services: Services, dossier: Dossier) -> dg.AssetCheckResult:
    """The tests run enough of the solution's lines."""
    return _gate_of_report(dossier, "coverage")


def sonar_gate(_services: Services, dossier: Dossier) -> dg.AssetCheckResult:
    """SonarQube Cloud's quality gate said OK."""
    return _gate_of_report(dossier, "sonar")


def _gates_of_attempt(dossier: Dossier, *names: str) -> dg.AssetCheckResult:
    """Of the accepted attempt, else of the last one."""
    solution = dossier.solution()
    if solution is None or not solution.attempts:
        return not_run("No attempt was made.")
    made = solution.accepted or solution.attempts[-1]
    gates = [gate for gate in made.verification.gates if gate.name in names]
    summary = ", ".join(f"{gate.name} {gate.status}" for gate in gates)
    description = f"Attempt {made.number} of {len(solution.attempts)}: {summary}."
    if any(gate.status == "failed" for gate in gates):
        return dg.AssetCheckResult(
            passed=False, description=description, metadata=views.attempt(made)
        )
    if any(gate.status == "skipped" for gate in gates):
        return not_run(description)
    details = {gate.name: gate.detail for gate in gates}
    return dg.AssetCheckResult(passed=True, description=description, metadata=details)


def _gate_of_report(dossier: Dossier, name: str) -> dg.AssetCheckResult:
    report = dossier.report()
    if report is None or (gate := report.gate(name)).status == "skipped":
        return not_run("This gate was not run for this day.")
    return dg.AssetCheckResult(passed=gate.status == "passed", description=gate.detail)


def not_run(description: str) -> dg.AssetCheckResult:
    """A check has no third state, and one that did not run must not look passed."""
    warning = dg.AssetCheckSeverity.WARN
    return dg.AssetCheckResult(passed=False, severity=warning, description=description)
