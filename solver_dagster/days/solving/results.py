"""What solving a problem leaves behind. The ledger stores these as they are."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from solver_dagster.core.models.messages import Reply, Usage
from solver_dagster.days.solving.explanations import contradiction
from solver_dagster.judge import library
from solver_dagster.judge.results import Agreement, Counts, Judgement
from solver_dagster.languages.gate import Gate

Ending = Literal["accepted", "forbidden", "undecided", "disputed", "out_of_attempts"]
SecondOpinion = Literal["upheld", "overruled", "neither", "unusable"]


class Author(BaseModel, frozen=True):
    """The model that really answered, and what the answer took."""

    model: str
    requested_model: str
    sent_to: str | None = None
    """The configured name of the model that answered."""
    effort: str | None = None
    usage: Usage = Usage()
    seconds: float = 0

    @classmethod
    def of(cls, reply: Reply) -> "Author":
        return cls.model_validate(reply, from_attributes=True)

    @classmethod
    def named(cls, model: str) -> "Author":
        """For a reply of which only the model's name was kept."""
        return cls(model=model, requested_model=model, sent_to=model)


class Exam(BaseModel, frozen=True):
    """An exam with `faults` is not trusted. `author` is None for one that a person supplied.

    `shortfalls` are worth a repair too: bounds that no input came near, and inputs on which
    `fast` and `reference` differ.
    """

    source: str
    seed: int
    faults: list[str] = []
    counts: Counts = Counts()
    author: Author | None = None
    shortfalls: list[str] = []

    @property
    def trusted(self) -> bool:
        return not self.faults

    @property
    def is_from_library(self) -> bool:
        return self.author is not None and self.author.model == library.AUTHOR


class Candidate(BaseModel, frozen=True):
    """`author` is None for a person's solution. `malformed` says why a reply could not be read."""

    source: str = ""
    explanation: str = ""
    malformed: str | None = None
    author: Author | None = None


class Draft(BaseModel, frozen=True):
    """What a judge rejected before the submission. `source` is empty if it is not to be shown."""

    source: str
    judgement: Judgement


class Verification(BaseModel, frozen=True):
    """What every gate made of one candidate.

    `module` is exactly what the gates ran on. `shown_source` is the candidate's part of it, which
    the line numbers in `diagnostics` refer to.
    """

    gates: list[Gate]
    forbidden: bool = False
    judgement: Judgement | None = None
    module: str = ""
    shown_source: str = ""
    snippet: str = ""
    coverage: float | None = None
    lcov: str = ""
    clippy_report: str = ""
    digest: str = ""
    digest_version: int = 1
    notes: list[str] = []

    @property
    def passed(self) -> bool:
        passed = [gate.name for gate in self.gates if gate.status == "passed"]
        return passed in (gate_names("clippy"), gate_names("lint"))

    @property
    def failed_gate(self) -> Gate | None:
        return next((gate for gate in self.gates if gate.status == "failed"), None)

    @property
    def diagnostics(self) -> str:
        """What every failed gate said, so that one repair can mend them all."""
        failed = [gate for gate in self.gates if gate.status == "failed"]
        return "\n\n".join(f"{gate.name}: {gate.detail}" for gate in failed)


def gate_names(lint_gate: str) -> list[str]:
    """In their order. The linter's gate is `clippy` in Rust, and `lint` in other languages."""
    return ["contract", "judge", "format", "tests", lint_gate, "coverage", "snippet"]


def in_order(reached: Iterable[Gate], lint_gate: str) -> list[Gate]:
    """All gates, with those that were not reached as skipped."""
    by_name = {gate.name: gate for gate in reached}
    return [
        by_name.get(name) or Gate.skipped(name, "not reached") for name in gate_names(lint_gate)
    ]


class CheckedCandidate(BaseModel, frozen=True):
    number: int
    candidate: Candidate
    verification: Verification
    language: str = "rust"
    """Its name on a code fence. The records of version 0.1.0 have none."""

    @property
    def warnings(self) -> list[str]:
        """What a reader should know although it passed."""
        judgement = self.verification.judgement
        doubted = contradiction(
            self.candidate.explanation, judgement.measured if judgement else None
        )
        found = [*(judgement.warnings if judgement else ()), *self.verification.notes, doubted]
        return [each for each in found if each]


class Solution(BaseModel, frozen=True):
    """All attempts so far, and the exam that stands. `ending` is None until there is one."""

    attempts: list[CheckedCandidate] = []
    exam: Exam | None = None
    second_exam: Exam | None = None
    second_opinion: SecondOpinion | None = None
    dispute: str = ""
    """Why the witnesses could not settle an answer."""
    agreements: list[Agreement] = []
    ending: Ending | None = None

    @property
    def accepted(self) -> CheckedCandidate | None:
        return next((made for made in self.attempts if made.verification.passed), None)

    @property
    def usage(self) -> Usage:
        authors = (made.candidate.author for made in self.attempts)
        return sum((author.usage for author in authors if author), Usage())
