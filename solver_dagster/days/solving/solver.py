"""One attempt and at most two repairs, each verified afresh."""

import logging
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel

from solver_dagster.core.errors import SolverError
from solver_dagster.core.models.messages import MalformedReply
from solver_dagster.core.text import shorten
from solver_dagster.core.work.attempts import Ruling, attempt
from solver_dagster.days.solving import explanations
from solver_dagster.days.solving.asking import Asker
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.days.solving.mistakes import settled_diagnostics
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
from solver_dagster.days.solving.witnesses import Witnesses, exam_failure
from solver_dagster.judge.results import Counterexample

ATTEMPTS = 3
_LONGEST_INPUT_SHOWN = 2000
_LONGEST_EXPLANATION = 8000

# A model that is stuck in a loop sends far more, and reading that would take minutes.
Explanation = Annotated[str, AfterValidator(lambda text: shorten(text, _LONGEST_EXPLANATION))]

logger = logging.getLogger(__name__)


class SolutionReply(BaseModel):
    rust_source: str
    explanation: Explanation


class SnippetReply(BaseModel):
    source: str
    explanation: Explanation


class ExplanationReply(BaseModel):
    explanation: Explanation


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
        is_confirmed: bool = False,
    ) -> None:
        """An exam that `is_confirmed` has had its second witness before, and needs no other."""
        self._witnesses = Witnesses(asker, examiner, exam) if exam else None
        self._is_confirmed = is_confirmed
        self._asker = asker
        self._verifier = verifier
        self._on_change = on_change
        self._solution = Solution(exam=exam)
        self._counterexamples: list[Counterexample] = []

    def solve(self) -> Solution:
        attempt(lambda _: self._propose(), self._check, limit=ATTEMPTS)
        self._explain()
        if self._ending() == "accepted" and self._witnesses and self._solution.accepted:
            self._update(agreements=self._witnesses.agreements(self._solution.accepted))
        self._update(ending=self._ending() or "out_of_attempts")
        return self._solution

    def _propose(self) -> Candidate:
        attempts = self._solution.attempts
        number = len(attempts) + 1
        logger.info("Attempt %d: asking for %s", number, "a repair" if attempts else "a solution")
        last = attempts[-1].verification if attempts else None
        language = self._verifier.judge.language
        schema = SnippetReply if language.source_field == "source" else SolutionReply
        reply = self._asker.ask(
            f"attempt-{number}",
            "solution",
            schema,
            language=language,
            instructions=self._verifier.gates.instructions,
            rejected=last,
            diagnostics=settled_diagnostics(last.judgement, last.diagnostics) if last else "",
            counterexamples=list(filter(_is_worth_showing, self._counterexamples)),
        )
        try:
            parsed = reply.parse(schema).model_dump()
        except MalformedReply as error:
            return Candidate(malformed=str(error), author=Author.of(reply))
        code = language.code
        source, explanation = code.as_meant(parsed[language.source_field]), parsed["explanation"]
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
        if made is None or made.number == 1 or made.candidate.explanation or self._solution.dispute:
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
        if self._witnesses and not self._is_confirmed:
            self._settle(self._witnesses, is_last=number == ATTEMPTS)
        ending = self._ending()
        return "repair" if ending is None else "accept" if ending == "accepted" else "stop", None

    def _verify(self, number: int, candidate: Candidate) -> CheckedCandidate:
        logger.info("Attempt %d: judging and checking", number)
        if candidate.malformed:
            verification = self._verifier.malformed(candidate.malformed)
        else:
            suite = self._witnesses.suite(number) if self._witnesses else None
            verification = self._verifier.verify(
                self._asker.problem, candidate.source, suite=suite, earlier=self._counterexamples
            )
        made = CheckedCandidate(
            number=number,
            candidate=candidate,
            verification=verification,
            language=self._verifier.judge.language.name,
        )
        case = exam_failure(made)
        if case and all(case.args != known.args for known in self._counterexamples):
            self._counterexamples.append(case)
        return made

    def _settle(self, witnesses: Witnesses, *, is_last: bool) -> None:
        """Judging the attempts again, by another exam or on fewer inputs, spends none of them."""
        while True:
            is_outdated = witnesses.weigh(self._solution.attempts, is_last=is_last)
            self._update(
                exam=witnesses.exam,
                second_exam=witnesses.second,
                second_opinion=witnesses.opinion,
                dispute=witnesses.dispute,
            )
            if witnesses.dispute or not is_outdated:
                return
            self._counterexamples = []
            made = self._solution.attempts
            self._update(attempts=[self._verify(each.number, each.candidate) for each in made])

    def _ending(self) -> Ending | None:
        return "disputed" if self._solution.dispute else ending_of(self._solution)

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
