"""What solving a problem leaves behind. The ledger stores these as they are."""

from typing import Literal

from pydantic import BaseModel

from solver_dagster.core.models.messages import Reply, Usage
from solver_dagster.days.solving.explanations import contradiction
from solver_dagster.days.solving.verification import Verification
from solver_dagster.judge.results import Counts

Ending = Literal["accepted", "forbidden", "undecided", "disputed", "out_of_attempts"]
SecondOpinion = Literal["upheld", "overruled", "neither", "unusable"]


class Author(BaseModel, frozen=True):
    """The model that really answered, and what the answer took."""

    model: str
    requested_model: str
    effort: str | None = None
    usage: Usage = Usage()
    seconds: float = 0

    @classmethod
    def of(cls, reply: Reply) -> "Author":
        return cls.model_validate(reply, from_attributes=True)


class Exam(BaseModel, frozen=True):
    """An exam with `faults` is not trusted. `author` is None for one that a person supplied.

    `shortfalls` are the statement's bounds that no input came near.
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


class Candidate(BaseModel, frozen=True):
    """`author` is None for a person's solution. `malformed` says why a reply could not be read."""

    source: str = ""
    explanation: str = ""
    malformed: str | None = None
    author: Author | None = None


class CheckedCandidate(BaseModel, frozen=True):
    number: int
    candidate: Candidate
    verification: Verification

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
    ending: Ending | None = None

    @property
    def accepted(self) -> CheckedCandidate | None:
        return next((made for made in self.attempts if made.verification.passed), None)

    @property
    def usage(self) -> Usage:
        authors = (made.candidate.author for made in self.attempts)
        return sum((author.usage for author in authors if author), Usage())
