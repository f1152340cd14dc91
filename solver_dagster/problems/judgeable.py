"""From a statement, a stub and written examples to a problem that can be judged, or why not."""

import re
from collections.abc import Sequence

from solver_dagster.problems.answer_rule import read_answer_rule
from solver_dagster.problems.examples import Shown, read_example, refine
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.notation import Unreadable
from solver_dagster.problems.problem import Problem, Unsupported
from solver_dagster.problems.sentences import Sentences, matching
from solver_dagster.problems.stub import NoDriver, read_stub

# The solution itself is to draw lots. A story may well speak of dice and have one exact answer.
_DRAWS_LOTS = re.compile(
    r"\b(?:returns?|picks?|generates?|outputs?) an? (?:uniform(?:ly)? )?random\b"
    r"|\brandomly (?:picks?|outputs?|returns?|shuffles?)\b"
    r"|\b(?:equally likely|(?:same|equal) probability) (?:to be|of being) (?:returned|chosen)\b"
)


def make_judgeable(problem: Problem, shown: Sequence[Shown]) -> tuple[Problem, list[str]]:
    """`problem` with its interface, examples and answer rule, and why any example was left out."""
    try:
        interface = refine(read_stub(problem.stub), shown, problem.statement)
    except NoDriver as obstacle:
        return _cannot_judge(problem, str(obstacle)), []
    if detail := find_obstacle(problem.statement, interface, shown):
        return _cannot_judge(problem, detail), []
    examples, faults = [], []
    for place, example in enumerate(shown, start=1):
        try:
            examples.append(read_example(example, interface))
        except Unreadable as fault:
            faults.append(f"example {place}: {fault}")
    if not examples:
        detail = "; ".join(["it has no usable example", *faults[:1]])
        return _cannot_judge(problem, detail), faults
    read = {
        "interface": interface,
        "examples": tuple(examples),
        "answer_rule": read_answer_rule(problem.statement, interface, examples),
    }
    return problem.model_copy(update=read), faults


def _cannot_judge(problem: Problem, detail: str) -> Problem:
    unsupported = Unsupported(code="cannot-judge", detail=detail)
    return problem.model_copy(update={"unsupported": unsupported})


def find_obstacle(statement: str, interface: Interface, shown: Sequence[Shown]) -> str | None:
    is_class = interface.constructor is not None
    # A function of its arguments alone cannot be asked for a different answer each time.
    can_vary = is_class or not interface.methods[0].parameters
    if can_vary and matching(_DRAWS_LOTS, Sentences.of(statement).task):
        return "its answers are random"
    if is_class and shown and not any(re.search(r'\[\s*"', example.input) for example in shown):
        return "its examples do not list calls: it is a codec or an iterator with its own driver"
    return None
