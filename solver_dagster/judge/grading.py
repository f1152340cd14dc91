"""Deciding which of a solution's answers are right."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from solver_dagster.judge.exam.queries import rulings
from solver_dagster.judge.exam.runner import ExamRunner
from solver_dagster.judge.suite import Case
from solver_dagster.problems.answer_rule import asks_for_an_order
from solver_dagster.problems.comparison import EVERY_DEPTH, rows_differ_by_order_alone, same
from solver_dagster.problems.problem import Problem

Grade = Literal["right", "wrong", "undecided", "dropped"]

# A `check` that keeps hanging has checked too little for the solution to count as right.
_MAX_DROPPED = 2


@dataclass(frozen=True)
class Grader:
    """`checker` is the exam, if it has a `check`. That has the last word, also on order, unless
    the problem leaves no doubt that the order counts."""

    problem: Problem
    checker: ExamRunner | None

    def grade(self, cases: Sequence[Case], answers: Sequence[Any]) -> list[Grade]:
        """One grade for each answer. There may be fewer answers than cases."""
        pairs = list(zip(cases, answers, strict=False))
        if self.checker is None:
            return [self._by_rule(case, got) for case, got in pairs]
        grades: list[Grade] = ["right"] * len(pairs)
        differing = [at for at, pair in enumerate(pairs) if self._needs_check(*pair)]
        if differing:
            asked = [(cases[at].line, answers[at]) for at in differing]
            records = rulings(self.checker, asked, self.problem.answer_rule.several_answers)
            for at, record in zip(differing, records, strict=True):
                accepted = None if record.hung or record.gave_up else bool(record.accepted)
                grades[at] = self._after_check(*pairs[at], accepted, record.gave_up)
        # It was written for the exam's inputs, and may be too slow for the judge's.
        owed = [at for at in differing if not cases[at].own and cases[at].kind != "max"]
        if sum(grades[at] == "dropped" for at in owed) > _MAX_DROPPED:
            return ["undecided" if grade == "dropped" else grade for grade in grades]
        return grades

    def _needs_check(self, case: Case, got: Any) -> bool:
        if case.kind == "max":
            return self._by_rule(case, got) != "right"
        return not same(case.expected, got)

    def right_by_check_alone(
        self, cases: Sequence[Case], answers: Sequence[Any], grades: Sequence[Grade]
    ) -> list[tuple[Case, Any]]:
        """The answers that only `check` accepts: it is lenient, or the statement was misread."""
        if self.checker is None:
            return []
        return [
            (case, got)
            for case, got, grade in zip(cases, answers, grades, strict=False)
            if grade == "right" and self._by_rule(case, got) == "wrong"
        ]

    def _by_rule(self, case: Case, got: Any) -> Grade:
        rule = self.problem.answer_rule
        if not case.is_answered or same(case.expected, got, rule.unordered_depths):
            return "right"
        return "undecided" if rule.several_answers else "wrong"

    @cached_property
    def _order_counts(self) -> bool:
        if not self.problem.answer_rule.unordered_depths:
            return asks_for_an_order(self.problem.statement)
        return any(rows_differ_by_order_alone(each.expected) for each in self.problem.examples)

    def _is_misordered(self, case: Case, got: Any) -> bool:
        return (
            self._by_rule(case, got) == "wrong"
            and self._order_counts
            and same(case.expected, got, EVERY_DEPTH)
        )

    def _after_check(self, case: Case, got: Any, accepted: bool | None, gave_up: bool) -> Grade:
        if self._is_misordered(case, got):
            return "wrong"
        if accepted is not None:
            return "right" if accepted else "wrong"
        if (by_rule := self._by_rule(case, got)) == "right" or (gave_up and by_rule == "wrong"):
            return by_rule
        return "undecided" if case.kind == "example" else "dropped"
