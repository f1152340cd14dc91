"""A reference can be wrong: when to doubt the exam, and what a second one makes of it."""

from collections.abc import Sequence

from solver_dagster.judge.results import Counterexample
from solver_dagster.solving.exams import Examiner
from solver_dagster.solving.results import CheckedCandidate, Exam, SecondOpinion


def exam_failure(made: CheckedCandidate) -> Counterexample | None:
    """The input that failed this attempt, if it came from the exam and not from the statement."""
    judgement = made.verification.judgement
    return judgement.counterexample if judgement and judgement.failed_on == "exam" else None


def is_in_doubt(attempts: Sequence[CheckedCandidate], *, is_last: bool) -> bool:
    """A repair stood by its answer, or the last attempt failed on the exam alone."""
    *earlier, latest = map(exam_failure, attempts)
    if latest is None:
        return False
    answered = latest.got is not None
    return is_last or (answered and any(_same_answer(latest, case) for case in earlier))


def weigh(examiner: Examiner, second: Exam, attempts: Sequence[CheckedCandidate]) -> SecondOpinion:
    if not second.trusted:
        return "unusable"
    failures = [case for case in map(exam_failure, attempts) if case]
    opinions = [_opinion(examiner, second, case) for case in failures]
    return "overruled" if "overruled" in opinions else opinions[-1]


def _same_answer(one: Counterexample, other: Counterexample | None) -> bool:
    return other is not None and (one.args, one.got) == (other.args, other.got)


def _opinion(examiner: Examiner, second: Exam, case: Counterexample) -> SecondOpinion:
    answers = [] if case.kind == "max" else [case.got, case.expected]
    opinion = examiner.judge.consult(examiner.problem, second.source, case.args, answers)
    if opinion.valid is None:
        return "unusable"
    if not opinion.valid:  # No solution can be blamed for an input that the problem rules out.
        return "overruled"
    if not answers:
        return "upheld"
    for_candidate, for_first_exam = opinion.accepts
    if for_candidate and case.got is not None:
        return "overruled"
    if for_first_exam:
        return "upheld"
    return "unusable" if opinion.expected is None else "neither"
