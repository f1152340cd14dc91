"""A person's solution, through the same gates as a model's."""

import dataclasses
import logging
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel

from solver_dagster.core.errors import BadInput, BadKey, WorkFailed
from solver_dagster.days import endings, proof
from solver_dagster.days.delivering import deliver
from solver_dagster.days.exam_choice import ExamChoice, check_new_exam
from solver_dagster.days.publishing.header import without_headers
from solver_dagster.days.publishing.publication import Proposal, Publication
from solver_dagster.days.recheck.lessons import Lessons
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.days.solving.results import Candidate, CheckedCandidate, Exam, Solution
from solver_dagster.days.solving.solver import ending_of
from solver_dagster.problems.problem import Problem

logger = logging.getLogger(__name__)


class Receipt(BaseModel, frozen=True):
    problem: str
    outcome: Literal["published", "proposed", "verified"]
    commit: str | None = None
    url: str | None = None


def hand_in(
    services: Services,
    problem: Problem,
    source: str,
    exam_source: str | None,
    *,
    explanation: str = "",
    replace: bool = False,
    new_exam: bool = False,
) -> str:
    """Stores a submission, and returns the name under which a run finds it."""
    if new_exam:
        check_new_exam(services.workspace, is_supplied=exam_source is not None)
    if replace and (name := services.snapshot.id_of(problem)):
        problem = problem.model_copy(update={"id": name})  # LeetCode may have renamed it since.
    submitted = {
        "source": without_headers(services.language, source),
        "exam": exam_source,
        "explanation": explanation,
        "replace": replace,
        "new_exam": new_exam,
    }
    solve = SolveRecord(services.ledger, f"{problem.id}/submitted-{uuid4().hex[:8]}")
    with services.ledger.atomic():
        services.problems.keep_problem(problem)
        solve.put("problem", problem)
        solve.put("submitted", submitted)
    return solve.name


def process(services: Services, name: str, *, dry_run: bool) -> Receipt:
    solve = SolveRecord(services.ledger, name)
    receipt = _process(services, solve, dry_run)
    solve.put("receipt", receipt)
    return receipt


def receipt_for(services: Services, name: str) -> Receipt:
    return Receipt.model_validate(SolveRecord(services.ledger, name).get("receipt"))


def _process(services: Services, solve: SolveRecord, dry_run: bool) -> Receipt:
    submitted = solve.get("submitted")
    if not isinstance(submitted, dict):
        raise BadInput(f"there is no submission {solve.name}; hand one in with `solver submit`")
    problem = solve.problem
    is_published = services.is_published(problem)
    if is_published and not submitted.get("replace"):
        raise _already_there(problem)
    services.check_tools()
    candidate = Candidate(source=submitted["source"], explanation=submitted.get("explanation", ""))
    exam = _exam(services, problem, submitted["exam"], afresh=bool(submitted.get("new_exam")))
    _verify(services, solve, candidate, exam)
    proof.require_report(services, solve, None)
    publication = proof.proven(services, solve, None)
    if dry_run or services.settings.repository.delivery == "dry_run":
        return Receipt(problem=problem.id, outcome="verified")
    if is_published:
        return _replace(services, publication, exam)
    result = deliver(services, publication)
    if isinstance(result, Proposal):
        proposed = services.repository.fetch().proposed_evidence(problem.id) or {}
        if proposed.get("digest") != publication.digest:
            raise BadInput(
                f"{problem.id} already has a pull request; close {result.url} to submit another",
                reason="already_proposed",
            )
        return Receipt(problem=problem.id, outcome="proposed", url=result.url)
    if result.already:
        raise _already_there(problem)
    endings.solved(services.ledger, problem.id)
    return Receipt(problem=problem.id, outcome="published", commit=result.commit, url=result.url)


def _replace(services: Services, publication: Publication, exam: Exam | None) -> Receipt:
    logger.info("Replacing the published solution")
    name = publication.problem.id
    if exam:  # It may be a new one, and the page keeps the mistakes that the old one found.
        [old] = services.snapshot.published([name])
        lessons = Lessons(services.examiner(publication.problem), old, services.snapshot.gates)
        evidence = publication.evidence | {"withdrawn": lessons.unconfirmed(lessons.mistakes, exam)}
        publication = dataclasses.replace(publication, evidence=evidence)
    revision = services.repository.replace(publication)
    if revision.outcome == "published":
        services.ledger.inbox.close(endings.FOUND_WRONG, name)
    if revision.outcome == "unchanged":
        logger.warning("this very solution is the published one, so nothing was changed")
    outcome: Literal["proposed", "published"] = (
        "proposed" if revision.outcome == "proposed" else "published"
    )
    return Receipt(problem=name, outcome=outcome, commit=revision.commit, url=revision.url)


def _already_there(problem: Problem) -> BadInput:
    return BadInput(
        f"{problem.id} is already published; `submit --replace` puts a solution in its place",
        reason="already_published",
    )


def _exam(
    services: Services, problem: Problem, supplied: str | None, *, afresh: bool
) -> Exam | None:
    choice = ExamChoice(services.workspace, services.examiner(problem), snapshot=services.snapshot)
    exam = choice.choose(supplied, afresh=afresh)
    if exam and exam.trusted:
        return exam
    if services.settings.judge.allow_examples_only:
        return None
    if exam:
        raise proof.no_usable_exam(exam)
    raise BadKey(
        f"{problem.id} has no exam yet, and there is no key to ask for one; set the model's key, "
        "pass --exam, or set `allow_examples_only = true` under [judge]"
    )


def _verify(
    services: Services, solve: SolveRecord, candidate: Candidate, exam: Exam | None
) -> None:
    logger.info("Judging and checking")
    suite = services.examiner(solve.problem).suite(exam) if exam else None
    verification = services.verifier.verify(
        solve.problem, candidate.source, suite=suite, by_person=True
    )
    made = CheckedCandidate(
        language=services.language.name, number=1, candidate=candidate, verification=verification
    )
    solution = Solution(attempts=[made], exam=exam)
    solve.put("solution", solution.model_copy(update={"ending": ending_of(solution)}))
    solve.put("standard", services.standard)
    if gate := verification.failed_gate:
        raise WorkFailed(
            f"the {gate.name} gate said no, so nothing was published:\n{verification.diagnostics}",
            reason=ending_of(solution) or "gate_failed",
        )
