"""One attempt and at most two repairs, each verified afresh."""

import logging
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from solver_dagster.core.errors import SolverError
from solver_dagster.core.models.messages import MalformedReply
from solver_dagster.core.work.attempts import Ruling, attempt
from solver_dagster.days.solving import disputes, explanations
from solver_dagster.days.solving.asking import Asker
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.days.solving.results import (
    Author,
    Candidate,
    CheckedCandidate,
    Ending,
    Exam,
    Solution,
    Verification,
)
from solver_dagster.days.solving.verify import Verifier
from solver_dagster.judge.results import Counterexample

ATTEMPTS = 3
_LONGEST_INPUT_SHOWN = 2000
_SET_ASIDE = (
    "The solution failed on an answer of `fast`, or on an input that may not be legal, and a "
    "second exam did not confirm that. All such answers and inputs were left out."
)

logger = logging.getLogger(__name__)


class SolutionReply(BaseModel):
    rust_source: str
    explanation: str


class ExplanationReply(BaseModel):
    explanation: str


class Solver:
    """Solves one problem. `on_change` gets the evidence so far, each time there is more."""

    def __init__(
        self,
        asker: Asker,
        examiner: Examiner,
        verifier: Verifier,
        exam: Exam | None,
        on_change: Callable[[Solution], None] = lambda _: None,
        *,
        may_dispute: bool = True,
    ) -> None:
        self._may_dispute = may_dispute
        self._asker = asker
        self._examiner = examiner
        self._verifier = verifier
        self._on_change = on_change
        self._solution = Solution(exam=exam)
        self._counterexamples: list[Counterexample] = []
        self._only_certain = False

    def solve(self) -> Solution:
        attempt(lambda _: self._propose(), self._check, limit=ATTEMPTS)
        self._explain()
        self._update(ending=self._ending() or "out_of_attempts")
        return self._solution

    def _propose(self) -> Candidate:
        attempts = self._solution.attempts
        number = len(attempts) + 1
        logger.info("Attempt %d: asking for %s", number, "a repair" if attempts else "a solution")
        reply = self._asker.ask(
            f"attempt-{number}",
            "solution",
            SolutionReply,
            instructions=self._verifier.gates.instructions,
            rejected=attempts[-1].verification if attempts else None,
            counterexamples=list(filter(_is_worth_showing, self._counterexamples)),
        )
        try:
            parsed = reply.parse(SolutionReply)
        except MalformedReply as error:
            return Candidate(malformed=str(error), author=Author.of(reply))
        code = self._verifier.judge.language.code
        source, explanation = code.as_meant(parsed.rust_source), parsed.explanation
        if attempts:
            earlier = [
                (made.candidate.explanation, made.candidate.source)
                for made in attempts
                if not _was_too_costly(made.verification)
            ]
            explanation = explanations.of_repair(explanation, source, earlier, code)
        return Candidate(source=source, explanation=explanation, author=Author.of(reply))

    def _explain(self) -> None:
        """Ask for an explanation if the accepted repair spoke only of what it changed."""
        made = self._solution.accepted
        if made is None or made.number == 1 or made.candidate.explanation:
            return
        logger.info("Asking for the final solution's explanation")
        try:
            reply = self._asker.ask(
                "explanation", "explanation", ExplanationReply, source=made.verification.snippet
            )
            explanation = reply.parse(ExplanationReply).explanation
        except (SolverError, MalformedReply) as error:
            logger.warning("The solution stays without an explanation: %s", error)
            return
        candidate = made.candidate.model_copy(update={"explanation": explanation})
        explained = made.model_copy(update={"candidate": candidate})
        self._update(
            attempts=[explained if each is made else each for each in self._solution.attempts]
        )

    def _check(self, number: int, candidate: Candidate) -> tuple[Ruling, None]:
        self._update(attempts=[*self._solution.attempts, self._verify(number, candidate)])
        in_doubt = disputes.is_in_doubt(self._solution.attempts, is_last=number == ATTEMPTS)
        if in_doubt and self._may_dispute and self._solution.exam:
            if not self._solution.second_exam:
                self._seek_second_opinion(self._solution.exam)
            self._set_aside_what_stays_uncertain()
        ending = self._ending()
        return "repair" if ending is None else "accept" if ending == "accepted" else "stop", None

    def _verify(self, number: int, candidate: Candidate) -> CheckedCandidate:
        logger.info("Attempt %d: judging and checking", number)
        exam = self._solution.exam
        if candidate.malformed:
            verification = Verification.malformed(candidate.malformed)
        else:
            suite = self._examiner.suite(exam, number) if exam else None
            if suite and self._only_certain:
                suite = suite.without_doubt(_SET_ASIDE)
            verification = self._verifier.verify(
                self._asker.problem, candidate.source, suite=suite, earlier=self._counterexamples
            )
        made = CheckedCandidate(
            number=number,
            candidate=candidate,
            verification=verification,
            language=self._verifier.judge.language.name,
        )
        case = disputes.exam_failure(made)
        if case and all(case.args != known.args for known in self._counterexamples):
            self._counterexamples.append(case)
        return made

    def _seek_second_opinion(self, first: Exam) -> None:
        second = self._examiner.ask_for_second_exam(self._asker, first.seed)
        opinion = disputes.weigh(self._examiner, second, self._solution.attempts)
        self._update(second_exam=second, second_opinion=opinion)
        if opinion == "overruled":
            self._update(exam=second)
            self._counterexamples = self._examiner.judge.recompute(
                self._asker.problem, second.source, self._counterexamples
            )
            self._verify_again()

    def _set_aside_what_stays_uncertain(self) -> None:
        """Neither `fast` nor a lax `valid` can fail a solution with no other exam behind it."""
        solution, second = self._solution, self._solution.second_exam
        if self._ending() or self._only_certain or second is None:
            return
        was_replaced = solution.second_opinion == "overruled"
        if was_replaced and len(solution.attempts) < ATTEMPTS:
            return
        uncertain = disputes.uncertain_failures(solution.attempts)
        if any(
            was_replaced or not disputes.upholds(self._examiner, second, case) for case in uncertain
        ):
            self._only_certain = True
            self._counterexamples = [case for case in self._counterexamples if case.is_certain]
            self._verify_again()

    def _verify_again(self) -> None:
        attempts = self._solution.attempts
        self._update(attempts=[self._verify(made.number, made.candidate) for made in attempts])

    def _ending(self) -> Ending | None:
        if self._solution.second_opinion == "neither":
            return "disputed"
        return ending_of(self._solution)

    def _update(self, **changes: Any) -> None:
        self._solution = self._solution.model_copy(update=changes)
        self._on_change(self._solution)


def ending_of(solution: Solution) -> Ending | None:
    """None while a repair could still help."""
    verifications = [made.verification for made in solution.attempts]
    if solution.accepted:
        return "accepted"
    if any(verification.forbidden for verification in verifications):
        return "forbidden"
    if any(checked.judgement and checked.judgement.undecided for checked in verifications):
        return "undecided"
    return None


def _was_too_costly(verification: Verification) -> bool:
    """What such an attempt's explanation says of complexity is not true of its repair."""
    judgement = verification.judgement
    return judgement is not None and judgement.verdict in ("time_limit", "memory_limit")


def _is_worth_showing(case: Counterexample) -> bool:
    return case.kind != "max" and len(str([case.args, case.expected])) <= _LONGEST_INPUT_SHOWN
