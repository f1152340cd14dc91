"""What is handed to the solutions repository, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel

from solver_dagster.problems.problem import Problem


class Provenance(BaseModel, frozen=True):
    """How a solution came about. `model` is the one that answered, or None for a person."""

    model: str | None = None
    effort: str | None = None
    tokens: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Input, output, thinking and total, summed over all attempts."""
    attempts: int = 1
    seconds: float = 0


class Skipped(BaseModel, frozen=True):
    """A problem that the sequence passed over. `reason` is a code such as `paid-only`."""

    number: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class Publication:
    """A verified solution. `day` is None for one that a person submitted."""

    problem: Problem
    day: date | None
    module: str
    snippet: str
    digest: str
    explanation: str = ""
    exam_source: str | None = None
    assessment: dict[str, Any] | None = None
    evidence: dict[str, Any] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)
    skipped: Sequence[Skipped] = ()


class Delivered(BaseModel, frozen=True):
    """What is on the main branch now.

    With `already`, nothing new was published, and `problem_id` and `day` are those of what was
    found. If the day is the one asked for, that day is done, perhaps with another problem. If it is
    not, the problem was solved on another day, by a person, or before this product took over.
    """

    commit: str
    url: str | None
    problem_id: str
    day: date | None
    already: bool


class Proposal(BaseModel, frozen=True):
    problem_id: str
    day: date | None
    branch: str
    number: int
    url: str
    state: Literal["open", "merged", "closed"]


class Revision(BaseModel, frozen=True):
    """A change to what is published already. `verified` is the outcome of a dry run."""

    outcome: Literal["unchanged", "verified", "proposed", "published"]
    changed: list[str] = []
    commit: str | None = None
    url: str | None = None


class FailedDay(BaseModel, frozen=True):
    day: date
    problem_id: str
    number: int | None = None
    reason: str
    detail: str = ""
    attempts: int = 0
    failures: int = 1
    """On how many days this problem has failed, this one included."""
