"""A solve's record as the files that are published: the solution, and a summary of its evidence."""

from datetime import date
from typing import Any

from solver_dagster.days.publishing.publication import Provenance, Publication, Skipped
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import Report, SolveRecord
from solver_dagster.days.solving.mistakes import correction, describe_mistake
from solver_dagster.days.solving.results import CheckedCandidate, Solution
from solver_dagster.languages.language import Code
from solver_dagster.problems.problem import Problem

_NO_EXAM = "There was no usable exam: the solution was judged on the statement's examples alone."


def describe(
    services: Services,
    solve: SolveRecord,
    solution: Solution,
    accepted: CheckedCandidate,
    report: Report,
    day: date | None,
) -> Publication:
    assessment, code = solve.assessment(), services.language.code
    return Publication(
        problem=solve.problem,
        day=day,
        module=accepted.verification.module,
        snippet=accepted.verification.snippet,
        digest=report.digest,
        explanation=accepted.candidate.explanation,
        exam_source=solution.exam.source if solution.exam else None,
        assessment=assessment.document() if assessment and assessment.available else None,
        evidence={
            "gates": [gate.model_dump() for gate in report.gates],
            "coverage": report.coverage,
            "sandboxed": services.settings.sandbox.enabled,
            "not_assessed": assessment.why_not if assessment else "Jev was not asked",
            "accepted_by_leetcode": bool(solve.get("accepted_by_leetcode")),
            **_judge_facts(solution, accepted),
            "attempts": [
                _attempt(made) | _mistake(code, solve.problem, made, accepted)
                for made in solution.attempts
            ],
        },
        provenance=_provenance(solution, accepted),
        skipped=skipped(services),
    )


def skipped(services: Services) -> list[Skipped]:
    entries = services.ledger.backlog.skipped()
    return [Skipped(number=e.number, reason=e.skipped) for e in entries if e.number and e.skipped]


def _judge_facts(solution: Solution, accepted: CheckedCandidate) -> dict[str, Any]:
    judgement, exam = accepted.verification.judgement, solution.exam
    facts = (
        judgement.model_dump(include={"cases_run", "counts", "seed", "measured", "reach"})
        if judgement
        else {}
    )
    not_checked = judgement.not_checked if judgement else []
    return {
        "judged_on": "exam" if exam else "examples only",
        "judge": facts,
        "exam_model": exam.author.model if exam and exam.author else None,
        "warnings": accepted.warnings,
        "witnesses": [agreement.model_dump(mode="json") for agreement in solution.agreements],
        "second_opinion": solution.second_opinion,
        "not_checked": not_checked if exam else [_NO_EXAM, *not_checked],
    }


def _attempt(made: CheckedCandidate) -> dict[str, Any]:
    author, checked = made.candidate.author, made.verification
    return {
        "number": made.number,
        "model": author.model if author else None,
        "tokens": author.usage.total if author else 0,
        "verdict": checked.judgement.verdict if checked.judgement else None,
        "failed_gate": checked.failed_gate.name if checked.failed_gate else None,
    }


def _mistake(
    code: Code, problem: Problem, made: CheckedCandidate, accepted: CheckedCandidate
) -> dict[str, Any]:
    """An attempt that passed has none."""
    checked = made.verification
    if (gate := checked.failed_gate) is None:
        return {}
    judgement = checked.judgement if gate.name == "judge" else None
    # A person's drafts were not tidied, so they are held against the source as it was handed in.
    is_tidied = accepted.candidate.author is not None
    mended = accepted.verification.shown_source if is_tidied else accepted.candidate.source
    return describe_mistake(problem, judgement, gate.detail, is_mended=True) | {
        "correction": correction(code, problem, checked.shown_source, mended)
    }


def _provenance(solution: Solution, accepted: CheckedCandidate) -> Provenance:
    author, usage = accepted.candidate.author, solution.usage
    authors = (made.candidate.author for made in solution.attempts)
    return Provenance(
        model=author.model if author else None,
        effort=author.effort if author else None,
        tokens=(usage.input, usage.output, usage.thinking, usage.total),
        attempts=len(solution.attempts),
        seconds=sum(each.seconds for each in authors if each),
    )
