"""Whether an overflow on a large input matters, where the exam has no answer for it.

The solution itself can tell. If with 64-bit integers it is right on every input that has an
answer, then what it answers so on the others is what its author meant.
"""

from dataclasses import replace

from solver_dagster.judge.builds import Builds
from solver_dagster.judge.case_runner import CaseRunner
from solver_dagster.judge.exam import queries
from solver_dagster.judge.exam.runner import ExamRunner
from solver_dagster.judge.execution import RunLimits, execute
from solver_dagster.judge.suite import Case, Suite
from solver_dagster.problems.comparison import normal_form
from solver_dagster.problems.problem import interface_of
from solver_dagster.problems.values import answer_fits

_RUNS = 4


def with_widened_answers(builds: Builds, runner: CaseRunner, cases: list[Case]) -> list[Case]:
    """The cases with more answers, and without those whose answer would not fit its type."""
    return _updated(cases, _widened_answers(builds, runner, cases))


def settle_overflow(
    builds: Builds,
    runner: CaseRunner,
    exam: ExamRunner,
    suite: Suite,
    cases: list[Case],
    overflowing: Case,
) -> list[Case]:
    """As `with_widened_answers`, and the exam is asked if `overflowing` is left unanswered."""
    interface, line = interface_of(builds.problem), overflowing.line
    found = _widened_answers(builds, runner, cases)
    if not overflowing.is_answered and line not in found:
        asked = queries.ask_fast(exam, overflowing, interface) if suite.has_fast else overflowing
        if asked == overflowing:
            asked = queries.ask_reference(exam, overflowing, interface)
        # With no answer, it may well be an input that such a promise rules out.
        may_not_fit = asked == overflowing and suite.space and suite.space.promises_that_answers_fit
        found[line] = None if may_not_fit else asked
    return _updated(cases, found)


def _updated(cases: list[Case], found: dict[str, Case | None]) -> list[Case]:
    updated = (case if case.is_answered else found.get(case.line, case) for case in cases)
    return [case for case in updated if case]


def _widened_answers(
    builds: Builds, runner: CaseRunner, cases: list[Case]
) -> dict[str, Case | None]:
    pending = [case for case in cases if not case.is_answered]
    if not pending or builds.widened is None:
        return {}
    grader, settings = runner.grader, runner.settings
    trial = CaseRunner(builds.widened, grader, settings, patience=2)
    if trial.compare([case for case in cases if case.kind != "max"]):
        return {}
    interface, found = interface_of(builds.problem), dict[str, Case | None]()
    limits = RunLimits(settings.input_seconds, 2 * settings.input_seconds, 2 * settings.memory_mb)
    for _ in range(_RUNS):
        run = execute(
            builds.widened, [case.line for case in pending], "answer", limits, retry=False
        )
        for case, answer in zip(pending, run.answers, strict=False):
            args = case.args if interface.constructor else []
            if not answer_fits(answer, args, interface):
                found[case.line] = None
            elif grader.checker or not builds.problem.answer_rule.several_answers:
                expected = normal_form(answer, args, interface)
                found[case.line] = replace(case, expected=expected, source="widened")
        pending = pending[len(run.answers) + 1 :]
        if not (pending and run.stop and run.stop.is_overflow):
            break
    return found
