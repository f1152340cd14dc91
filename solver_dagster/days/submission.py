"""A person's solution, through the same gates as a model's."""

import dataclasses
import logging
from collections.abc import Sequence
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel

from solver_dagster.core.errors import BadInput, BadKey, WorkFailed
from solver_dagster.core.text import plain
from solver_dagster.days import endings, proof
from solver_dagster.days.delivering import deliver
from solver_dagster.days.exam_choice import ExamChoice, check_new_exam
from solver_dagster.days.publishing.header import without_headers
from solver_dagster.days.publishing.publication import Proposal, Publication
from solver_dagster.days.recheck.lessons import Lessons, contradicts
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.days.solving.mistakes import describe_mistake
from solver_dagster.days.solving.results import (
    Candidate,
    CheckedCandidate,
    Draft,
    Exam,
    Solution,
    Verification,
)
from solver_dagster.days.solving.solver import ending_of
from solver_dagster.judge.results import Judgement
from solver_dagster.languages.gate import Gate
from solver_dagster.problems.problem import Problem

_MISTAKES_PUBLISHED = 10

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
    drafts: Sequence[Draft] = (),
    accepted_by_leetcode: bool = False,
) -> str:
    """Stores a submission, and returns the name under which a run finds it."""
    if new_exam:
        check_new_exam(services.workspace, is_supplied=exam_source is not None)
    if replace and (name := services.snapshot.id_of(problem)):
        problem = problem.model_copy(update={"id": name})  # LeetCode may have renamed it since.
    submitted = {
        "source": plain(source),
        "exam": exam_source,
        "explanation": explanation,
        "replace": replace,
        "new_exam": new_exam,
        "drafts": [draft.model_dump(mode="json") for draft in drafts],
    }
    solve = SolveRecord(services.ledger, f"{problem.id}/submitted-{uuid4().hex[:8]}")
    with services.ledger.atomic():
        services.problems.keep_problem(problem)
        solve.put("problem", problem)
        solve.put("submitted", submitted)
        solve.put("accepted_by_leetcode", accepted_by_leetcode)
    return solve.name


def process(services: Services, name: str, *, dry_run: bool) -> Receipt:
    solve = SolveRecord(services.ledger, name)
    receipt = _process(services, solve, dry_run)
    solve.put("receipt", receipt)
    return receipt


def receipt_for(services: Services, name: str) -> Receipt:
    return Receipt.model_validate(SolveRecord(services.ledger, name).get("receipt"))


def judgement_for(services: Services, name: str) -> Judgement | None:
    """None unless the submission got as far as the judge."""
    solution = SolveRecord(services.ledger, name).solution()
    return solution.attempts[-1].verification.judgement if solution else None


def _process(services: Services, solve: SolveRecord, dry_run: bool) -> Receipt:
    submitted = solve.get("submitted")
    if not isinstance(submitted, dict):
        raise BadInput(f"there is no submission {solve.name}; hand one in with `solver submit`")
    problem = solve.problem
    is_published = services.is_published(problem)
    if is_published and not submitted.get("replace"):
        raise _already_there(problem)
    services.check_tools()
    source = without_headers(services.language, submitted["source"])
    candidate = Candidate(source=source, explanation=submitted.get("explanation", ""))
    examiner = services.examiner(problem)
    exam = _exam(services, examiner, submitted["exam"], afresh=bool(submitted.get("new_exam")))
    drafts = [Draft.model_validate(draft) for draft in submitted.get("drafts", ())]
    if is_published:
        drafts = _not_published(services, problem, drafts)
    drafts = [it for it in drafts[-_MISTAKES_PUBLISHED:] if _stands(examiner, exam, it.judgement)]
    _verify(services, solve, candidate, exam, drafts, original=submitted["source"])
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


def _not_published(services: Services, problem: Problem, drafts: list[Draft]) -> list[Draft]:
    """The page keeps the mistakes of the solution that is replaced."""
    [old] = services.snapshot.published([problem.id])
    known = {made.diagnostics for made in old.evidence.mistakes} if old.evidence else set()
    return [
        draft
        for draft in drafts
        if describe_mistake(problem, draft.judgement, is_mended=True)["diagnostics"] not in known
    ]


def _stands(examiner: Examiner, exam: Exam | None, judgement: Judgement) -> bool:
    """The exam that found a mistake may have been wrong, and replaced since."""
    if judgement.failed_on != "exam":
        return True
    case = judgement.counterexample
    return exam is not None and not (case and contradicts(examiner, exam, case.args, case.expected))


def _exam(
    services: Services, examiner: Examiner, supplied: str | None, *, afresh: bool
) -> Exam | None:
    choice = ExamChoice(services.workspace, examiner, snapshot=services.snapshot)
    exam = choice.choose(supplied, afresh=afresh)
    if exam and exam.trusted:
        return exam
    if services.settings.judge.allow_examples_only:
        return None
    if exam:
        raise proof.no_usable_exam(exam)
    raise BadKey(
        f"{examiner.problem.id} has no exam yet, and there is no key to ask for one; set the "
        "model's key, pass --exam, or set `allow_examples_only = true` under [judge]"
    )


def _verify(
    services: Services,
    solve: SolveRecord,
    candidate: Candidate,
    exam: Exam | None,
    drafts: list[Draft],
    *,
    original: str,
) -> None:
    """The drafts are its earlier attempts, as a model's are: their inputs become its tests."""
    logger.info("Judging and checking")
    suite = services.examiner(solve.problem).suite(exam) if exam else None
    earlier = [case for draft in drafts if (case := draft.judgement.counterexample)]
    verification = services.verifier.verify(
        solve.problem, candidate.source, suite=suite, earlier=earlier, by_person=True
    )
    checked = [*map(_rejected, drafts), (candidate, verification)]
    attempts = [
        CheckedCandidate(language=services.language.name, number=at, candidate=it, verification=how)
        for at, (it, how) in enumerate(checked, start=1)
    ]
    solution = Solution(attempts=attempts, exam=exam)
    solve.put("solution", solution.model_copy(update={"ending": ending_of(solution)}))
    solve.put("standard", services.standard)
    if gate := verification.failed_gate:
        said = services.verifier.gates.at_original_lines(
            verification.diagnostics, verification.shown_source, original
        )
        raise WorkFailed(
            f"the {gate.name} gate failed, so nothing was published:\n{said}",
            reason=ending_of(solution) or "gate_failed",
        )


def _rejected(draft: Draft) -> tuple[Candidate, Verification]:
    gates = [Gate.failed("judge", draft.judgement.verdict)]
    verification = Verification(gates=gates, judgement=draft.judgement, shown_source=draft.source)
    return Candidate(source=draft.source), verification
