"""Which tests a published module carries. They compare answers as the judge does."""

from collections.abc import Iterator, Sequence
from typing import Any

from solver_dagster.judge.preview import compact
from solver_dagster.judge.results import AcceptedAnswers, Counterexample
from solver_dagster.judge.suite import Case, earlier_cases, example_cases, found_cases
from solver_dagster.languages.published_tests import (
    Expectation,
    LeftOut,
    PublishedTest,
    PublishedTests,
)
from solver_dagster.problems.comparison import EVERY_DEPTH, same
from solver_dagster.problems.problem import Problem
from solver_dagster.problems.values import Largest

MAX_CASE_CHARACTERS = 10_000


def published_tests(
    problem: Problem,
    counterexamples: Sequence[Counterexample] = (),
    accepted_answers: Sequence[AcceptedAnswers] = (),
    largest: Largest | None = None,
) -> PublishedTests:
    """A test for each example and each counterexample.

    An exam's `check` cannot run in a published module. Where it has accepted this solution's own
    answers (`Judgement.accepted_answers`), the tests hold the solution to those.
    """
    accepted = {compact(each.args): each.answers for each in accepted_answers}
    tests: list[PublishedTest | LeftOut] = []
    for name, case in _named_cases(problem, counterexamples):
        if case.kind == "max":
            tests.append(LeftOut(name, "which is one of the largest inputs"))
        elif len(case.line) + len(compact(case.expected)) > MAX_CASE_CHARACTERS:
            tests.append(LeftOut(name, "which is too large to be read here"))
        elif largest and not case.is_held(problem, largest):
            tests.append(LeftOut(name, "which this language cannot represent"))
        else:
            expectation = _expectation(problem, case, accepted.get(case.line, []))
            tests.append(PublishedTest(name, case.args, case.expected, expectation))
    return tests


def _named_cases(
    problem: Problem, counterexamples: Sequence[Counterexample]
) -> Iterator[tuple[str, Case]]:
    for number, case in enumerate([*example_cases(problem), *found_cases(problem)], start=1):
        yield f"example_{number}", case
    for number, case in enumerate(earlier_cases(counterexamples), start=1):
        yield f"counterexample_{number}", case


def _expectation(problem: Problem, case: Case, accepted: list[Any]) -> Expectation:
    """The strictest comparison that all the accepted answers pass."""
    by_rule = problem.answer_rule.unordered_depths
    for depths in (by_rule, (0,), EVERY_DEPTH):
        for pinned in (case.expected, *accepted[:1]):
            if all(same(pinned, answer, depths) for answer in accepted):
                return Expectation([pinned], depths)
    return Expectation(accepted, by_rule)
