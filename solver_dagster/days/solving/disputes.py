"""A reference can be wrong: when to doubt the exam, and what a second one makes of it."""

from collections.abc import Sequence

from solver_dagster.days.solving.exams import Examiner
from solver_dagster.days.solving.results import CheckedCandidate, Exam, SecondOpinion
from solver_dagster.judge.results import Counterexample


def exam_failure(made: CheckedCandidate) -> Counterexample | None:
    """The input that failed this attempt, if it came from the exam and not from the statement."""
    judgement = made.verification.judgement
    return judgement.counterexample if judgement and judgement.failed_on == "exam" else None


def is_in_doubt(attempts: Sequence[CheckedCandidate], *, is_last: bool) -> bool:
    """Whether a repair stood by its answer, or the last attempt failed on the exam alone.

    A failure that is not certain is looked into before the day is lost, whichever attempt it was.
    """
    *earlier, latest = map(exam_failure, attempts)
    if attempts[-1].verification.passed:
        return False
    if is_last:
        return latest is not None or bool(uncertain_failures(attempts))
    if latest is None or (latest.got is None and latest.is_certain):
        return False
    return any(_same_answer(latest, case) for case in earlier)


def uncertain_failures(attempts: Sequence[CheckedCandidate]) -> list[Counterexample]:
    return [case for case in map(exam_failure, attempts) if case and not case.is_certain]


def upholds(examiner: Examiner, second: Exam, case: Counterexample) -> bool:
    """Whether the second exam confirms a failure. A `valid` as lax as the first's cannot."""
    if not second.trusted or (case.doubt and examiner.suite(second).doubt):
        return False
    return _opinion(examiner, second, case) == "upheld"


def weigh(examiner: Examiner, second: Exam, attempts: Sequence[CheckedCandidate]) -> SecondOpinion:
    if not second.trusted:
        return "unusable"
    failures = [case for case in map(exam_failure, attempts) if case]
    opinions = [_opinion(examiner, second, case) for case in failures]
    return "overruled" if "overruled" in opinions else opinions[-1]


def _same_answer(one: Counterexample, other: Counterexample | None) -> bool:
    return other is not None and (one.args, one.got) == (other.args, other.got)


def _opinion(examiner: Examiner, second: Exam, case: Counterexample) -> SecondOpinion:
    is_about_an_answer = case.kind != "max" or (case.got is not None and case.source != "widened")
    answers = [case.got, case.expected] if is_about_an_answer else []
    suite = examiner.suite(second)
    opinion = examiner.judge.consult(examiner.problem, second.source, case.args, answers, suite)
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
    return "unusable" if opinion.expected is None or not case.is_certain else "neither"
