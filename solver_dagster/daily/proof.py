"""The report on a solution, and the lock: nothing is delivered without a report that fits it."""

import logging
from datetime import date

from solver_dagster.daily.dossier import Dossier, Report
from solver_dagster.daily.evidence import describe
from solver_dagster.daily.services import Services
from solver_dagster.errors import WorkFailed
from solver_dagster.quality.gate import Gate
from solver_dagster.quality.sonar import run_gate
from solver_dagster.sandbox import temporary_scratch
from solver_dagster.solutions import layout
from solver_dagster.solutions.publication import Publication
from solver_dagster.solving.results import CheckedCandidate, Solution
from solver_dagster.solving.verify import digest

logger = logging.getLogger(__name__)


class NotReady(WorkFailed):
    """A stage was started without what the ones before it leave. That is no outcome of the day."""

    reason = "not_ready"


def write_report(services: Services, dossier: Dossier, day: date | None) -> Report:
    """Reuses the accepted attempt's results, if they are those of its bytes, and adds Sonar."""
    solution, accepted = _accepted(dossier)
    verification = accepted.verification
    if _digest(dossier, solution, accepted) != verification.digest:
        raise NotReady("the solution changed after it was verified; run the whole day again")
    if dossier.get("standard") != services.standard:
        raise NotReady("the gates changed after the solution passed; run the whole day again")
    stored = dossier.report()
    if stored and _objection(services, stored, verification.digest) is None:
        return stored
    report = Report(
        gates=verification.gates,
        digest=verification.digest,
        standard=services.standard,
        coverage=verification.coverage,
    )
    sonar = _sonar(services, describe(services, dossier, solution, accepted, report, day), accepted)
    report = report.model_copy(update={"gates": [*report.gates, sonar]})
    dossier.put("report", report)
    return report


def proven(services: Services, dossier: Dossier, day: date | None) -> Publication:
    """Dagster's checks can be bypassed, so this looks at the proof itself."""
    solution, accepted = _accepted(dossier)
    if (report := dossier.report()) is None:
        raise NotReady("refusing to publish: the solution has no verification report")
    if objection := _objection(services, report, _digest(dossier, solution, accepted)):
        raise NotReady(f"refusing to publish: {objection}")
    return describe(services, dossier, solution, accepted, report, day)


def _accepted(dossier: Dossier) -> tuple[Solution, CheckedCandidate]:
    solution = dossier.solution()
    if solution is None or solution.ending != "accepted" or solution.accepted is None:
        raise NotReady(f"no solution to {dossier.problem.id} has been accepted")
    return solution, solution.accepted


def _digest(dossier: Dossier, solution: Solution, accepted: CheckedCandidate) -> str:
    exam_source = solution.exam.source if solution.exam else None
    return digest(accepted.verification.module, dossier.problem, exam_source)


def _objection(services: Services, report: Report, actual_digest: str) -> str | None:
    if report.failed_gate:
        return f"the {report.failed_gate.name} gate failed"
    if report.digest != actual_digest:
        return "the report is about another solution"
    if report.standard != services.standard:
        return "the gates changed after the report was written"
    if services.settings.sonar.configured and report.gate("sonar").status != "passed":
        return "Sonar is configured and has not passed this solution"
    return None


def _sonar(services: Services, publication: Publication, accepted: CheckedCandidate) -> Gate:
    settings, verification = services.settings.sonar, accepted.verification
    if not settings.configured:
        return Gate(name="sonar", status="skipped", detail="SonarQube Cloud is not configured.")
    logger.info("Waiting for Sonar")
    with temporary_scratch() as project:
        path = layout.module_path(publication.problem.id)
        services.repository.export(services.snapshot, publication, project)
        header_lines = (project / path).read_text().count("\n") - publication.module.count("\n")
        return run_gate(
            settings, project, path, verification.lcov, verification.clippy_report, header_lines
        )
