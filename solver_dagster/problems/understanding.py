"""From a statement, a stub and written examples to a problem that can be judged, or why not."""

from collections.abc import Sequence

from solver_dagster.problems.answer_rule import read_answer_rule
from solver_dagster.problems.examples import Shown, read_example, refine
from solver_dagster.problems.notation import Unreadable
from solver_dagster.problems.obstacles import find_obstacle
from solver_dagster.problems.problem import Problem, Unsupported
from solver_dagster.problems.stub import NoDriver, read_stub


def understand(problem: Problem, shown: Sequence[Shown]) -> tuple[Problem, list[str]]:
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
    understood = {
        "interface": interface,
        "examples": tuple(examples),
        "answer_rule": read_answer_rule(problem.statement, interface, examples),
    }
    return problem.model_copy(update=understood), faults


def _cannot_judge(problem: Problem, detail: str) -> Problem:
    unsupported = Unsupported(code="cannot-judge", detail=detail)
    return problem.model_copy(update={"unsupported": unsupported})
