"""What the judge reports. The ledger stores these as they are."""

from typing import Any, Literal

from pydantic import BaseModel

Verdict = Literal[
    "accepted",
    "passed_examples",
    "forbidden",
    "compile_error",
    "wrong_answer",
    "runtime_error",
    "time_limit",
    "memory_limit",
]
InputKind = Literal["example", "tiny", "wide", "medium", "max"]
Source = Literal["reference", "fast", "widened"]
"""Of an expected answer: the exam's two functions, or the solution itself with 64-bit integers."""
GROWTHS = ("constant", "linear", "quadratic", "cubic or worse")


class Counterexample(BaseModel, frozen=True):
    """An input that a solution failed on.

    `got` is None if the solution gave no answer. `expected` is None for a `max` input that nothing
    could answer. An `own` input was made by the judge, and `doubt` says why it may not be legal.
    """

    args: list[Any]
    expected: Any
    got: Any
    kind: InputKind
    own: bool = False
    doubt: str = ""
    source: Source = "reference"

    @property
    def is_certain(self) -> bool:
        """Whether the input is surely legal, and the failure does not rest on `fast` alone."""
        return not self.doubt and (self.source != "fast" or self.got is None)


class Counts(BaseModel, frozen=True):
    """Inputs by origin. `dropped` ones are the exam's: invalid, or it failed or hung on them."""

    examples: int = 0
    earlier: int = 0
    tiny: int = 0
    wide: int = 0
    medium: int = 0
    max: int = 0
    own: int = 0
    dropped: int = 0


class AcceptedAnswers(BaseModel, frozen=True):
    """The different answers, all accepted by `check`, that repeated calls gave for one input."""

    args: list[Any]
    answers: list[Any]


class Measured(BaseModel, frozen=True):
    """CPU time on the slowest input, peak memory, and how the time grows with the input."""

    seconds: float
    memory_mb: float
    growth: str

    @property
    def time(self) -> str:
        return f"{self.seconds * 1000:.1f} ms" if self.seconds >= 0.00005 else "under 0.1 ms"

    @property
    def summary(self) -> str:
        return f"{self.time} on the slowest input, {self.memory_mb:.0f} MB; growth: {self.growth}"


class BoundReach(BaseModel, frozen=True):
    """`low` and `high` are the statement's, `least` and `most` what the inputs had."""

    name: str
    low: int | float | None
    high: int | float | None
    least: int | float
    most: int | float


class Reach(BaseModel, frozen=True):
    """`short` has a sentence for each bound that no input came near."""

    bounds: list[BoundReach] = []
    short: list[str] = []
    lines_not_run: list[int] | None = None

    @property
    def summary(self) -> str:
        parts = [f"{each.name} from {each.least:,} to {each.most:,}" for each in self.bounds]
        if (lines := self.lines_not_run) is not None:
            parts.append(f"lines not run: {len(lines)}" if lines else "every line ran")
        return "; ".join(parts) or "the statement gives no bounds"


class Judgement(BaseModel, frozen=True):
    """`undecided`: an answer differed where several may be right, and no `check` could tell."""

    verdict: Verdict
    cases_run: int = 0
    answers_compared: int = 0
    counterexample: Counterexample | None = None
    not_checked: list[str] = []
    undecided: bool = False
    failed_on: Literal["source", "examples", "exam"] | None = None
    diagnostics: str = ""
    counts: Counts = Counts()
    seed: int | None = None
    accepted_answers: list[AcceptedAnswers] = []
    warnings: list[str] = []
    measured: Measured | None = None
    reach: Reach | None = None

    @property
    def passed(self) -> bool:
        """Whether nothing failed. With no exam that is `passed_examples`, and not `accepted`."""
        return self.verdict in ("accepted", "passed_examples")


class Opinion(BaseModel, frozen=True):
    """What an exam makes of one input, and of each answer that it was shown.

    `valid` is None if that function failed or hung. If `reference` did, `expected` is None and
    nothing is accepted.
    """

    valid: bool | None
    expected: Any
    accepts: list[bool]


class Agreement(BaseModel, frozen=True):
    """Two programs that were written blind of each other, and how their answers compare."""

    witnesses: tuple[str, str]
    inputs: int
    differed_on: int = 0

    def __str__(self) -> str:
        one, other = self.witnesses
        differed = f", and differed on {self.differed_on:,}" if self.differed_on else ""
        return f"{one[:1].upper()}{one[1:]} and {other} agreed on {self.inputs:,} inputs{differed}."
