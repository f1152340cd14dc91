"""No expected answer counts until two programs agree on it that were written blind of each other.

The witnesses are the exam, the attempts and, once those differ on an answer, a second exam. A
repair is shown only answers that are settled, so on every other input it is a witness too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from solver_dagster.days.solving.asking import Asker
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.days.solving.results import (
    Author,
    CheckedCandidate,
    Exam,
    SecondOpinion,
    Solution,
)
from solver_dagster.judge.preview import preview
from solver_dagster.judge.results import Agreement, Counterexample
from solver_dagster.judge.suite import Case, Suite

_MOST_DIFFERENCES_TRIED = 200
_LEFT_OUT = "Inputs that may break the statement's promises were left out: no `valid` checks those."


def exam_failure(made: CheckedCandidate) -> Counterexample | None:
    """The input that failed this attempt, if it came from the exam and not from the statement."""
    judgement = made.verification.judgement
    return judgement.counterexample if judgement and judgement.failed_on == "exam" else None


def rests_on_one_exam(solution: Solution) -> bool:
    """Whether a model's repair has an answer that nothing confirmed, as releases allowed."""
    is_confirmed = solution.agreements or solution.second_opinion in ("upheld", "overruled")
    is_a_models = solution.accepted is not None and solution.accepted.candidate.author is not None
    return is_a_models and not is_confirmed and any(map(exam_failure, solution.attempts))


def is_wrong_answer(case: Counterexample) -> bool:
    return case.got is not None


@dataclass
class Witnesses:
    asker: Asker
    examiner: Examiner
    exam: Exam
    """The exam that stands, and by which the attempts are judged."""
    second: Exam | None = None
    dispute: str = ""
    """Why an answer cannot be settled, which ends the day."""
    _other: Exam | None = None
    """Of two trusted exams, the one that does not stand."""
    _outvoted: list[Exam] = field(default_factory=list)
    _agreed: int = 0
    _differences: list[dict[str, Case]] = field(default_factory=list)
    """For each input that the exams answer differently, the case by the source of each."""
    _settled: list[Counterexample] = field(default_factory=list)
    _votes: dict[int, set[tuple[bool | None, bool | None]]] = field(default_factory=dict)
    """By attempt: whether the two exams, in either order, took its answers where they differ."""

    @property
    def opinion(self) -> SecondOpinion | None:
        """What the second exam made of the first."""
        if self.second is None or self._other is None:
            return "unusable" if self.second else None
        return "neither" if self.dispute else "overruled" if self.exam is self.second else "upheld"

    def suite(self, attempt_number: int) -> Suite:
        suite = self.examiner.suite(self.exam, attempt_number, also_valid=self._other)
        return suite.without_doubt(_LEFT_OUT) if self.second else suite

    def weigh(self, attempts: Sequence[CheckedCandidate], *, is_last: bool) -> bool:
        """Settles what the attempts failed on. Returns whether they have to be judged again."""
        failures = [(made, case) for made in attempts if (case := self._failure(made))]
        accepted = next((made for made in attempts if made.verification.passed), None)
        answers = [case for made, case in failures if self._is_unsettled(made, case)]
        contradicted = self.suite(accepted.number).contradicted if accepted else ()
        has_doubt = any(case.doubt for _, case in failures)
        is_new = self.second is None
        if is_new:
            # A crash needs only a legal input, but no day is lost on one `valid`'s word.
            if not (
                answers or contradicted or has_doubt or (is_last and failures and not accepted)
            ):
                return False
            self._ask_for_second_exam()
        if self._other is None:
            if contradicted or any(not case.doubt for case in answers):
                self.dispute = "an answer is in doubt, and the second exam cannot be trusted"
            return has_doubt
        is_lax = is_new and any(
            case.kind != "example" and self._is_ruled_out(case) for _, case in failures
        )
        if not (is_lax or has_doubt):
            for case in answers:
                self._settle(case)
            self._settle_contradictions(contradicted)
        for made in attempts:
            self._hear(made)
        if accepted and (False, False) in self._votes.get(accepted.number, ()):
            self.dispute = "the solution and the two exams give three answers to one input"
        return self._choose_exam(is_lax) or is_lax or has_doubt

    def agreements(self, accepted: CheckedCandidate) -> list[Agreement]:
        judgement = accepted.verification.judgement
        attempt = _named(f"attempt {accepted.number}", accepted.candidate.author)
        inputs = judgement.answers_compared if judgement else 0
        found = [Agreement(witnesses=(self._name(self.exam), attempt), inputs=inputs)]
        if self._other:
            exams = self._name(self.exam), self._name(self._other)
            differed_on = len(self._differences)
            found.append(Agreement(witnesses=exams, inputs=self._agreed, differed_on=differed_on))
        return found

    def _failure(self, made: CheckedCandidate) -> Counterexample | None:
        """Where several answers are right, an example is failed on the word of one `check`."""
        case = (judgement := made.verification.judgement) and judgement.counterexample
        if case and is_wrong_answer(case) and self.examiner.problem.answer_rule.several_answers:
            return case
        return exam_failure(made)

    def _name(self, exam: Exam) -> str:
        name = "the second exam" if exam is self.second else "the first exam"
        return _named(name if self._other else "the exam", exam.author)

    def _is_unsettled(self, made: CheckedCandidate, case: Counterexample) -> bool:
        """An overflow is settled if the attempt itself gives the expected answer in 64 bits."""
        if not is_wrong_answer(case) or case.source == "widened" or case in self._settled:
            return False
        judge, problem, asked = self.examiner.judge, self.examiner.problem, [Case.of(case)]
        widened = judge.ask_solution(problem, made.verification.module, asked, widened=True)
        if widened != [None] and self._accepts(self.exam, asked, widened) == [True]:
            self._settled.append(case)
        return case not in self._settled

    def _ask_for_second_exam(self) -> None:
        """Also has each exam answer all the inputs of the other."""
        self.second = second = self.examiner.ask_for_second_exam(self.asker, self.exam)
        if not second.trusted:
            return
        self._other, seen = second, set[str]()
        for one, other in ((self.exam, second), (second, self.exam)):
            sure = (it for it in self.examiner.suite(one).cases if it.is_answered and not it.doubt)
            cases = [case for case in sure if case.line not in seen]
            seen |= {case.line for case in cases}
            for ours, theirs, is_same in self._asked_of(other, cases):
                self._agreed += is_same
                self._differences += [] if is_same else [{one.source: ours, other.source: theirs}]

    def _asked_of(self, exam: Exam, cases: Sequence[Case]) -> list[tuple[Case, Case, bool]]:
        """The cases that this exam can judge, each with its own version and whether it agrees."""
        found = self.examiner.judge.ask_exam(
            self.examiner.problem, self.examiner.suite(exam), cases
        )
        pairs = [(ours, theirs) for ours, theirs in zip(cases, found, strict=True) if theirs]
        verdicts = self._accepts(exam, [it for _, it in pairs], [it.expected for it, _ in pairs])
        judged = zip(pairs, verdicts, strict=True)
        return [(ours, theirs, agrees) for (ours, theirs), agrees in judged if agrees is not None]

    def _is_ruled_out(self, case: Counterexample) -> bool:
        assert self._other
        judge, problem = self.examiner.judge, self.examiner.problem
        return judge.consult(problem, self._other.source, case.args, []).valid is False

    def _settle(self, case: Counterexample) -> None:
        """Asks the other exam about an input on which an attempt and the standing exam differ."""
        assert self._other
        opinion = self.examiner.judge.consult(
            self.examiner.problem,
            self._other.source,
            case.args,
            [case.got, case.expected],
            self.examiner.suite(self._other),
        )
        for_attempt, for_exam = opinion.accepts
        if for_attempt:
            self._outvoted.append(self.exam)
        elif for_exam:
            self._settled.append(case)
        else:
            said = "no answer" if opinion.expected is None else "a third answer"
            self.dispute = (
                f"an attempt and an exam differ on the input {preview(case.args, 200)}, and the "
                f"other exam gives {said}"
            )

    def _settle_contradictions(self, cases: Sequence[Case]) -> None:
        """Where the exam's `fast` and `reference` differ, the other exam has the last word."""
        assert self._other
        verdicts = (
            [agrees for *_, agrees in self._asked_of(self._other, cases)] if cases else [True]
        )
        if not verdicts:
            self.dispute = "the exam contradicts itself on inputs that the other cannot answer"
        elif not all(verdicts):
            self._outvoted.append(self.exam)

    def _hear(self, made: CheckedCandidate) -> None:
        """An attempt that passes the examples votes on each input that the exams differ on."""
        assert self._other
        judgement, tried = made.verification.judgement, self._differences[:_MOST_DIFFERENCES_TRIED]
        is_witness = judgement and judgement.failed_on not in ("source", "examples")
        if not (tried and is_witness) or made.number in self._votes:
            return
        judge, problem = self.examiner.judge, self.examiner.problem
        inputs = [each[self.exam.source] for each in tried]
        answers = judge.ask_solution(problem, made.verification.module, inputs)
        given = [pair for pair in zip(tried, answers, strict=True) if pair[1] is not None]
        ours, theirs = (
            self._accepts(exam, [it[exam.source] for it, _ in given], [got for _, got in given])
            for exam in (self.exam, self._other)
        )
        self._votes[made.number] = votes = set(zip(ours, theirs, strict=True))
        self._outvoted += [self.exam] * ((False, True) in votes)
        self._outvoted += [self._other] * ((True, False) in votes)

    def _choose_exam(self, is_lax: bool) -> bool:
        """Whether the other exam has taken the place of one that is outvoted, or lax."""
        assert self._other
        is_wrong, has_no_better = self.exam in self._outvoted, self._other in self._outvoted
        if is_wrong and has_no_better:
            self.dispute = "each of the two exams is outvoted on some input"
        elif (is_wrong or is_lax) and not (has_no_better or self.dispute):
            self.exam, self._other = self._other, self.exam
            return True
        return False

    def _accepts(self, exam: Exam, cases: list[Case], answers: list[object]) -> list[bool | None]:
        suite = self.examiner.suite(exam)
        return self.examiner.judge.accepts(self.examiner.problem, suite, cases, answers)


def _named(name: str, author: Author | None) -> str:
    return f"{name} ({author.model})" if author else name
