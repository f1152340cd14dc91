"""What a rejected attempt can teach, in the bounded form in which it is published."""

import re
from difflib import unified_diff
from typing import Any

from solver_dagster.core import syntax
from solver_dagster.core.text import shorten
from solver_dagster.judge.preview import compact
from solver_dagster.judge.results import Counterexample, Judgement
from solver_dagster.languages.language import Code
from solver_dagster.problems.examples import write_input
from solver_dagster.problems.problem import Problem, interface_of

_LONGEST_INPUT = 1000
_LONGEST_DIAGNOSTICS = 1500
_LONGEST_CORRECTION = 4000
_EXPECTED = re.compile(r"^Expected: .*\n?", re.MULTILINE)


def describe_mistake(
    problem: Problem, judgement: Judgement | None, detail: str = "", *, is_mended: bool = False
) -> dict[str, Any]:
    """Fields for the evidence. `detail` is what a gate said, where the judge said nothing.

    A mistake `is_mended` if an accepted solution has since answered its input as expected.
    """
    case = judgement.counterexample if judgement else None
    said = (judgement and judgement.diagnostics) or detail
    if case and _is_unconfirmed(judgement, is_mended):
        case, said = case.model_copy(update={"expected": None}), _EXPECTED.sub("", said)
    return {
        "diagnostics": shorten(said, _LONGEST_DIAGNOSTICS),
        "counterexample": _written(problem, case) if case else None,
    }


def correction(code: Code, problem: Problem, rejected: str, accepted: str) -> str:
    """The diff from a rejected source to the accepted one."""
    if not rejected:
        return ""
    try:
        before, after = (_own_lines(code, problem, each) for each in (rejected, accepted))
    except syntax.TooSlowToParse:
        return ""
    lines = list(unified_diff(before, after, lineterm=""))[2:]  # Without the two files' names.
    return shorten("\n".join(lines), _LONGEST_CORRECTION, "diff")


def settled_diagnostics(judgement: Judgement | None, diagnostics: str) -> str:
    return _EXPECTED.sub("", diagnostics) if _is_unconfirmed(judgement) else diagnostics


def _is_unconfirmed(judgement: Judgement | None, is_mended: bool = False) -> bool:
    """Whether only the exam has answered the input, or only the solution's widened build.

    No later solution is compared with the answer of a widened build.
    """
    case = judgement.counterexample if judgement and judgement.failed_on == "exam" else None
    return case is not None and (case.source == "widened" or (case.got is None and not is_mended))


def _written(problem: Problem, case: Counterexample) -> dict[str, str] | None:
    """None for an input that is too large to learn from. The diagnostics give its size."""
    written = write_input(case.args, interface_of(problem))
    if len(written) > _LONGEST_INPUT:
        return None
    answers = {"expected": case.expected, "got": case.got}
    return {"input": written} | {
        name: shorten(compact(answer), _LONGEST_INPUT)
        for name, answer in answers.items()
        if answer is not None
    }


def _own_lines(code: Code, problem: Problem, source: str) -> list[str]:
    """Without LeetCode's types, which only an attempt that kept to the stub has been given."""
    return code.without_tests(code.without_prelude(problem, source)).strip().splitlines()
