"""A problem: its statement, its interface, its examples and how answers compare."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import BaseModel

from solver_dagster.core.errors import BadInput
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.values import misfit

Difficulty = Literal["easy", "medium", "hard"]


class Example(BaseModel, frozen=True):
    """JSON values in LeetCode's notation. A design problem's `args` are its calls and arguments."""

    args: list[Any]
    expected: Any


class AnswerRule(BaseModel, frozen=True):
    """How far a right answer may differ from the expected one. Depth 0 is the outermost list."""

    unordered_depths: tuple[int, ...] = ()
    several_answers: bool = False


class Unsupported(BaseModel, frozen=True):
    code: Literal["paid-only", "no-rust", "cannot-judge"]
    detail: str


class Problem(BaseModel, frozen=True):
    id: str
    number: int | None
    slug: str
    title: str
    difficulty: Difficulty
    url: str | None = None
    from_leetcode: bool = True
    statement: str = ""
    stub: str = ""
    """Rust's, from which the interface is read."""
    stubs: dict[str, str] = {}
    """Those of the other languages, by LeetCode's names for them. They may be missing."""
    interface: Interface | None = None
    examples: tuple[Example, ...] = ()
    answer_rule: AnswerRule = AnswerRule()
    unsupported: Unsupported | None = None
    tags: tuple[str, ...] = ()
    hints: tuple[str, ...] | None = None
    """As LeetCode writes them, for `read_hint`. None where LeetCode was not asked for them."""
    found_examples: tuple[Example, ...] = ()
    """Inputs on which LeetCode's own judge rejected a solution, with its answers. They can be as
    large as any input, so they are kept apart from the statement's."""

    def with_found(self, examples: Iterable[Example]) -> Self:
        """Without those that it has already, and those that no longer fit its signature."""
        found = list(self.found_examples)
        for example in examples:
            is_new = all(example.args != known.args for known in (*self.examples, *found))
            if is_new and self.interface and not misfit(example.args, self.interface):
                found.append(example)
        return self.model_copy(update={"found_examples": tuple(found)})


def interface_of(problem: Problem) -> Interface:
    """Raises `BadInput` for a problem that is not supported, so it also serves as that check."""
    if problem.unsupported or problem.interface is None:
        why = problem.unsupported.detail if problem.unsupported else "it has no Rust stub"
        raise BadInput(f"{problem.id} is not supported: {why}", reason="unsupported_problem")
    return problem.interface
