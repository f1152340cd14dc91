"""The report on a solution, and the lock: nothing is delivered without a report that fits it."""

import logging
from datetime import date

from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.core.text import short_line
from solver_dagster.core.work.state import NotReady
from solver_dagster.days.evidence import describe
from solver_dagster.days.publishing.publication import Publication
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import Report, SolveRecord
from solver_dagster.days.solving.digest import digest
from solver_dagster.days.solving.results import CheckedCandidate, Exam, Solution
from solver_dagster.days.solving.witnesses import rests_on_one_exam
from solver_dagster.languages.gate import Gate
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.problem import Problem

_OPENINGS = {
    "forbidden": "the solution uses a forbidden construct",
    "undecided": "several answers may be right, and the exam has no `check` to tell",
    "disputed": "no two witnesses agree",
    "out_of_attempts": "no attempt passed",
}

logger = logging.getLogger(__name__)


class GateFailed(WorkFailed):
    """A gate said no, and the results that show it are stored."""


def no_usable_exam(exam: Exam) -> GateFailed:
    faults = short_line("; ".join(exam.faults))
    return GateFailed(f"the exam cannot be trusted: {faults}", reason="no_usable_exam")


def failure_of(solution: Solution) -> GateFailed:
    ending = solution.ending or "out_of_attempts"
    if solution.dispute:
        return GateFailed(f"{_OPENINGS[ending]}: {solution.dispute}", reason=ending)
    diagnostics = short_line(solution.attempts[-1].verification.diagnostics.replace("\n", ". ", 1))
    stopped = f"Attempt {len(solution.attempts)} stopped at {diagnostics}"
    return GateFailed(f"{_OPENINGS[ending]}. {stopped}", reason=ending)


def require_report(services: Services, solve: SolveRecord, day: date | None) -> None:
    if gate := write_report(services, solve, day).failed_gate:
        raise GateFailed(f"the {gate.name} gate failed: {gate.detail}", reason="gate_failed")


def write_report(services: Services, solve: SolveRecord, day: date | None) -> Report:
    """Reuses the accepted attempt's results, if they are those of its bytes, and adds Sonar."""
    solution, accepted = _accepted(solve)
    verification = accepted.verification
    if _digest(solve, solution, accepted) != verification.digest:
        raise NotReady("the solution changed after it was verified; run the whole day again")
    if not services.meets_standard(solve.get("standard")):
        raise NotReady("the gates changed after the solution passed; run the whole day again")
    stored = solve.report()
    if stored and _objection(services, stored, verification.digest) is None:
        return stored
    report = Report(
        gates=verification.gates,
        digest=verification.digest,
        standard=services.standard,
        coverage=verification.coverage,
    )
    sonar = _sonar(services, describe(services, solve, solution, accepted, report, day), accepted)
    report = report.model_copy(update={"gates": [*report.gates, sonar]})
    solve.put("report", report)
    return report


def proven(services: Services, solve: SolveRecord, day: date | None) -> Publication:
    """Dagster's checks can be bypassed, so this looks at the proof itself."""
    solution, accepted = _accepted(solve)
    if (report := solve.report()) is None:
        raise NotReady("refusing to publish: the solution has no verification report")
    if objection := _objection(services, report, _digest(solve, solution, accepted)):
        raise NotReady(f"refusing to publish: {objection}")
    if repeats_statement(services, solve.problem, solution):
        raise NotReady(
            "refusing to publish: the code repeats LeetCode's statement; run the whole day again"
        )
    if rests_on_one_exam(solution):
        raise NotReady(
            "refusing to publish: the repair rests on one exam's word; run the whole day again"
        )
    return describe(services, solve, solution, accepted, report, day)


def repeats_statement(services: Services, problem: Problem, solution: Solution) -> bool:
    """Whether the accepted code has the statement's words, as `publish_statement` once allowed."""
    if services.settings.repository.publish_statement or not solution.accepted:
        return False
    code = services.language.code
    source = code.without_product_tests(solution.accepted.verification.module)
    return code.without_echoes(source, Echoes(problem)) != source


def _accepted(solve: SolveRecord) -> tuple[Solution, CheckedCandidate]:
    solution = solve.solution()
    if solution is None or solution.ending != "accepted" or solution.accepted is None:
        raise NotReady(f"no solution to {solve.problem.id} has been accepted")
    return solution, solution.accepted


def _digest(solve: SolveRecord, solution: Solution, accepted: CheckedCandidate) -> str:
    exam_source = solution.exam.source if solution.exam else None
    checked = accepted.verification
    return digest(checked.module, solve.problem, exam_source, checked.digest_version)


def _objection(services: Services, report: Report, actual_digest: str) -> str | None:
    if report.failed_gate:
        return f"the {report.failed_gate.name} gate failed"
    if report.digest != actual_digest:
        return "the report is about another solution"
    if not services.meets_standard(report.standard):
        return "the gates changed after the report was written"
    if services.settings.sonar.configured and report.gate("sonar").status != "passed":
        return "Sonar is configured and has not passed this solution"
    return None


def _sonar(services: Services, publication: Publication, accepted: CheckedCandidate) -> Gate:
    settings, verification = services.settings.sonar, accepted.verification
    if not (settings.configured and (sonar := services.language.sonar)):
        return Gate(name="sonar", status="skipped", detail="SonarQube Cloud is not configured.")
    logger.info("Waiting for Sonar")
    with temporary_scratch() as project:
        path = services.language.repository.module_path(publication.problem.id)
        services.repository.export(services.snapshot, publication, project)
        header_lines = (project / path).read_text().count("\n") - publication.module.count("\n")
        return sonar.gate(
            settings, project, path, verification.lcov, verification.clippy_report, header_lines
        )
