"""The inputs that solutions are judged on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_core import from_json

from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.judge.preview import compact
from solver_dagster.judge.results import Counterexample, Counts, InputKind, Reach, Source
from solver_dagster.problems.comparison import normal_form
from solver_dagster.problems.problem import Example, Problem, interface_of
from solver_dagster.problems.values import Largest, is_held

_LONGEST_EXAMPLE = 2000


@dataclass(frozen=True)
class Case:
    """`line` is the arguments as compact JSON, which takes a tenth of the room of their values."""

    kind: InputKind
    line: str
    expected: Any = None
    own: bool = False
    doubt: str = ""
    source: Source = "reference"
    share: float = 0.1
    """How much of the total limit for `max` inputs it brings to those that it runs with."""

    @property
    def args(self) -> list[Any]:
        args: list[Any] = from_json(self.line)
        return args

    @property
    def is_answered(self) -> bool:
        return self.kind != "max" or self.expected is not None

    def is_held(self, problem: Problem, largest: Largest) -> bool:
        """Whether a language can represent it. If not, it says nothing about a solution."""
        interface = interface_of(problem)
        is_narrower = bool(interface.kinds & largest.keys())
        return not is_narrower or is_held(self.args, self.expected, interface, largest)

    def counterexample(self, got: Any = None) -> Counterexample:
        return Counterexample(
            args=self.args,
            expected=self.expected,
            got=got,
            kind=self.kind,
            own=self.own,
            doubt=self.doubt,
            source=self.source,
        )

    @classmethod
    def of(cls, failed: Counterexample) -> "Case":
        line = compact(failed.args)
        return cls(failed.kind, line, failed.expected, failed.own, failed.doubt, failed.source)

    def unanswered(self) -> "Case":
        return replace(self, expected=None, source="reference")


@dataclass(frozen=True)
class Suite:
    """One run of an exam: its cases, smallest first, and what stands in the way of trusting it."""

    python_source: str
    seed: int
    faults: list[str]
    cases: tuple[Case, ...] = ()
    counts: Counts = Counts()  # noqa: RUF009 (it is frozen)
    has_check: bool = False
    has_fast: bool = False
    warnings: tuple[str, ...] = ()
    reach: Reach | None = None
    space: InputSpace | None = field(default=None, compare=False)
    doubt: str = ""
    rejects_nothing: bool = False
    """Whether `valid` allows even inputs that break the statement's bounds."""
    also_valid: str = ""
    """The source of a second exam, which allows all the inputs too."""
    contradiction: str = ""
    """How the exam's `fast` and `reference` differ, if they do."""
    contradicted: tuple[Case, ...] = ()
    """Inputs that they differ on, with the answers of `reference`."""

    @property
    def trusted(self) -> bool:
        return not self.faults

    def without_doubt(self, warning: str) -> "Suite":
        """With only the inputs that are surely legal."""
        cases = tuple(case for case in self.cases if not case.doubt)
        if len(cases) == len(self.cases):
            return self
        own = self.counts.own - len(self.cases) + len(cases)
        counts = self.counts.model_copy(update={"own": own})
        return replace(self, cases=cases, counts=counts, warnings=(*self.warnings, warning))


def certain(cases: Sequence[Case]) -> list[Case]:
    legal = (case for case in cases if not case.doubt)
    return [case.unanswered() if case.source == "fast" else case for case in legal]


def example_cases(problem: Problem) -> list[Case]:
    return [_example_case(problem, each) for each in problem.examples]


def found_cases(problem: Problem) -> list[Case]:
    """Those that LeetCode's judge found. A long one gets the limits of the largest inputs."""
    cases = (_example_case(problem, each) for each in problem.found_examples)
    return [replace(it, kind="max") if len(it.line) > _LONGEST_EXAMPLE else it for it in cases]


def _example_case(problem: Problem, example: Example) -> Case:
    expected = normal_form(example.expected, example.args, interface_of(problem))
    return Case("example", compact(example.args), expected)


def earlier_cases(earlier: Sequence[Counterexample]) -> list[Case]:
    """Each input once, without the examples, and without answers from a widened solution."""
    cases = (
        each.unanswered() if each.source == "widened" else each for each in map(Case.of, earlier)
    )
    return list({case.line: case for case in cases if case.kind != "example"}.values())
