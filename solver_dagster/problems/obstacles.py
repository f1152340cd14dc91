"""Problems whose stub looks ordinary, but whose answers no fixed expectation can judge."""

import re
from collections.abc import Sequence

from solver_dagster.problems.examples import Shown
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.prose import Prose, matching

# The solution itself is to draw lots. A story may well speak of dice and have one exact answer.
_DRAWS_LOTS = re.compile(
    r"\b(?:returns?|picks?|generates?|outputs?) an? (?:uniform(?:ly)? )?random\b"
    r"|\brandomly (?:picks?|outputs?|returns?|shuffles?)\b"
    r"|\b(?:equally likely|(?:same|equal) probability) (?:to be|of being) (?:returned|chosen)\b"
)


def find_obstacle(statement: str, interface: Interface, shown: Sequence[Shown]) -> str | None:
    is_class = interface.constructor is not None
    # A function of its arguments alone cannot be asked for a different answer each time.
    can_vary = is_class or not interface.methods[0].parameters
    if can_vary and matching(_DRAWS_LOTS, Prose.of(statement).task):
        return "its answers are random"
    if is_class and shown and not any(re.search(r'\[\s*"', example.input) for example in shown):
        return "its examples do not list calls: it is a codec or an iterator with its own driver"
    return None
