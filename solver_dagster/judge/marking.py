"""Deciding which of a solution's answers are right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from solver_dagster.judge.comparison import same
from solver_dagster.judge.exam.opinions import checked
from solver_dagster.judge.exam.runner import Exam
from solver_dagster.judge.paper import Case
from solver_dagster.problems.problem import AnswerRule

Mark = Literal["right", "wrong", "undecided", "dropped"]

# A `check` that keeps hanging has checked too little for the solution to count as right.
_MAX_DROPPED = 2


@dataclass(frozen=True)
class Marker:
    """`checker` is the exam, if it has a `check`. That then has the last word, also on order."""

    rule: AnswerRule
    checker: Exam | None

    def mark(self, cases: Sequence[Case], answers: Sequence[Any]) -> list[Mark]:
        """One mark for each answer. There may be fewer answers than cases."""
        pairs = list(zip(cases, answers, strict=False))
        if self.checker is None:
            return [self._by_rule(case, got) for case, got in pairs]
        marks: list[Mark] = ["right"] * len(pairs)
        differing = [at for at, (case, got) in enumerate(pairs) if not same(case.expected, got)]
        if differing:
            rulings = checked(self.checker, [(cases[at].line, answers[at]) for at in differing])
            for at, accepted in zip(differing, rulings, strict=True):
                marks[at] = self._after_check(*pairs[at], accepted)
        if marks.count("dropped") > _MAX_DROPPED:
            return ["undecided" if mark == "dropped" else mark for mark in marks]
        return marks

    def _by_rule(self, case: Case, got: Any) -> Mark:
        if same(case.expected, got, self.rule.unordered_depths):
            return "right"
        return "undecided" if self.rule.several_answers else "wrong"

    def _after_check(self, case: Case, got: Any, accepted: bool | None) -> Mark:
        if accepted is not None:
            return "right" if accepted else "wrong"
        if self._by_rule(case, got) == "right":
            return "right"
        return "undecided" if case.kind == "example" else "dropped"
