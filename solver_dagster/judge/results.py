"""What the judge reports. The ledger stores these as they are."""

from typing import Any, Literal

from pydantic import BaseModel

Verdict = Literal[
    "accepted",
    "forbidden",
    "compile_error",
    "wrong_answer",
    "runtime_error",
    "time_limit",
    "memory_limit",
]
InputKind = Literal["example", "tiny", "wide", "medium", "max"]


class Counterexample(BaseModel, frozen=True):
    """An input that a solution failed on.

    `got` is None if the solution gave no answer. `expected` is None for a `max` input.
    """

    args: list[Any]
    expected: Any
    got: Any
    kind: InputKind


class Counts(BaseModel, frozen=True):
    """Inputs by origin. `dropped` ones were invalid, or the exam failed or hung on them."""

    examples: int = 0
    earlier: int = 0
    tiny: int = 0
    wide: int = 0
    medium: int = 0
    max: int = 0
    dropped: int = 0


class AcceptedAnswers(BaseModel, frozen=True):
    """The different answers, all accepted by `check`, that repeated calls gave for one input."""

    args: list[Any]
    answers: list[Any]


class Judgement(BaseModel, frozen=True):
    """`undecided`: an answer differed where several may be right, and no `check` could tell."""

    verdict: Verdict
    cases_run: int = 0
    counterexample: Counterexample | None = None
    not_checked: list[str] = []
    undecided: bool = False
    failed_on: Literal["source", "examples", "exam"] | None = None
    diagnostics: str = ""
    counts: Counts = Counts()
    seed: int | None = None
    accepted_answers: list[AcceptedAnswers] = []


class Opinion(BaseModel, frozen=True):
    """What an exam makes of one input, and of each answer that it was shown.

    `valid` is None if that function failed or hung. If `reference` did, `expected` is None and
    nothing is accepted.
    """

    valid: bool | None
    expected: Any
    accepts: list[bool]
