"""The product's tests for a module, before a language has written them as code."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from solver_dagster.problems.comparison import EVERY_DEPTH, same


@dataclass(frozen=True)
class Expectation:
    """Answers that are right, and where their order is free."""

    answers: list[Any]
    unordered_depths: Container[int]

    def of_call(self, place: int) -> "Expectation":
        """A design problem's answer is a list with the result of each call."""
        results = [answer[place] for answer in self.answers]
        depths = [depth - 1 for depth in EVERY_DEPTH if depth in self.unordered_depths]
        is_steady = all(same(results[0], result, depths) for result in results)
        return Expectation(results[:1] if is_steady else results, self.unordered_depths)


class PublishedTest(NamedTuple):
    """`expected` is the statement's or the exam's answer, which the solution's need not equal."""

    name: str
    args: list[Any]
    expected: Any
    expectation: Expectation


class LeftOut(NamedTuple):
    """An input that gets a comment in place of a test."""

    name: str
    why: str


PublishedTests = Sequence[PublishedTest | LeftOut]
