"""The answers that a published problem teaches, which may rest on an exam that was wrong."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from solver_dagster.days.publishing.published import FailingInput, PublishedProblem
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.days.solving.results import Exam
from solver_dagster.judge.preview import compact
from solver_dagster.judge.suite import Case
from solver_dagster.languages.language import Gates
from solver_dagster.problems.examples import read_input
from solver_dagster.problems.notation import Unreadable
from solver_dagster.problems.problem import Problem, interface_of


class Lesson(NamedTuple):
    """`name` is a test's name, or a mistake's input as the evidence writes it."""

    name: str
    args: list[Any]
    answer: Any


@dataclass
class Lessons:
    examiner: Examiner
    published: PublishedProblem
    gates: Gates

    @cached_property
    def mistakes(self) -> list[Lesson]:
        """The expected answers under "Mistakes of earlier attempts", other than LeetCode's."""
        evidence, problem = self.published.evidence, self.examiner.problem
        cases = (made.counterexample for made in evidence.mistakes) if evidence else ()
        examples = [example.args for example in (*problem.examples, *problem.found_examples)]
        found = (lesson for case in cases for lesson in lesson_of(problem, case))
        return [lesson for lesson in found if lesson.args not in examples]

    @cached_property
    def tests(self) -> list[Lesson]:
        """The product's tests on an exam's inputs. They passed, so they hold the code's answers."""
        judge, problem, module = self.examiner.judge, self.examiner.problem, self.published.module
        if not (names := judge.language.code.counterexample_test_names(module)):
            return []
        inputs = self.gates.inputs_of_tests(problem, module, names)
        asked = [(name, args) for name, some in inputs.items() for args in some]
        cases = [Case("medium", compact(args)) for _, args in asked]
        answers = judge.ask_solution(problem, module, cases) if cases else []
        return [Lesson(*each, answer) for each, answer in zip(asked, answers, strict=True)]

    def unconfirmed(self, lessons: list[Lesson], exam: Exam) -> list[str]:
        """The names of those that this exam contradicts."""
        names = (it.name for it in lessons if contradicts(self.examiner, exam, it.args, it.answer))
        return list(dict.fromkeys(names))


def contradicts(examiner: Examiner, exam: Exam, args: list[Any], answer: Any) -> bool:
    """Whether the exam rules out this input, or rejects this answer to it."""
    suite = examiner.suite(exam)
    opinion = examiner.judge.consult(examiner.problem, exam.source, args, [answer], suite)
    is_rejected = None not in (answer, opinion.expected) and not opinion.accepts[0]
    return opinion.valid is False or is_rejected


def lesson_of(problem: Problem, case: FailingInput | None) -> Iterator[Lesson]:
    """Nothing for a case that was too long to be published whole."""
    if case:
        with suppress(Unreadable, ValueError, RecursionError):
            args = read_input(case.input, interface_of(problem))
            yield Lesson(case.input, args, json.loads(case.expected or "null"))
