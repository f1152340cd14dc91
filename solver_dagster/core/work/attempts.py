"""Propose, check, repair: the bounded loop under solutions, exams and tickets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

Proposal = TypeVar("Proposal")
Finding = TypeVar("Finding")

Ruling = Literal["accept", "repair", "stop"]
Ending = Literal["accepted", "stopped", "out_of_attempts"]


@dataclass(frozen=True)
class Attempt(Generic[Proposal, Finding]):
    number: int
    proposal: Proposal
    finding: Finding


@dataclass(frozen=True)
class Attempts(Generic[Proposal, Finding]):
    ending: Ending
    made: list[Attempt[Proposal, Finding]]

    @property
    def last(self) -> Attempt[Proposal, Finding]:
        return self.made[-1]


def attempt(
    propose: Callable[[Sequence[Attempt[Proposal, Finding]]], Proposal],
    check: Callable[[int, Proposal], tuple[Ruling, Finding]],
    *,
    limit: int,
) -> Attempts[Proposal, Finding]:
    """`propose` sees the earlier attempts and what was found. Each proposal is checked afresh."""
    made: list[Attempt[Proposal, Finding]] = []
    for number in range(1, limit + 1):
        proposal = propose(made)
        ruling, finding = check(number, proposal)
        made.append(Attempt(number, proposal, finding))
        if ruling != "repair":
            return Attempts("accepted" if ruling == "accept" else "stopped", made)
    return Attempts("out_of_attempts", made)
