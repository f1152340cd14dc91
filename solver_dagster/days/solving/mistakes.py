"""What a rejected attempt can teach, in the bounded form in which it is published."""

import re
from difflib import unified_diff
from typing import Any

from solver_dagster.core import syntax
from solver_dagster.core.text import shorten
from solver_dagster.days.solving.results import CheckedCandidate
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
    code: Code, problem: Problem, made: CheckedCandidate, accepted: CheckedCandidate
) -> dict[str, Any]:
    """Fields for the attempt's entry in the evidence. An attempt that passed has none."""
    checked = made.verification
    if (gate := checked.failed_gate) is None:
        return {}
    judgement = checked.judgement if gate.name == "judge" else None
    case = judgement.counterexample if judgement else None
    said = (judgement and judgement.diagnostics) or gate.detail
    if case and case.source == "widened":  # The accepted attempt was not compared on this input.
        case, said = case.model_copy(update={"expected": None}), _EXPECTED.sub("", said)
    return {
        "diagnostics": shorten(said, _LONGEST_DIAGNOSTICS),
        "counterexample": _written(problem, case) if case else None,
        "correction": _correction(
            code, problem, checked.shown_source, accepted.verification.shown_source
        ),
    }


def describe_failure(problem: Problem, judgement: Judgement) -> dict[str, Any]:
    """As `describe_mistake`, for a solution that no accepted one has followed."""
    case = judgement.counterexample
    if case and _is_unconfirmed(judgement):
        case = case.model_copy(update={"expected": None})
    said = settled_diagnostics(judgement, judgement.diagnostics)
    return {
        "diagnostics": shorten(said, _LONGEST_DIAGNOSTICS),
        "counterexample": _written(problem, case) if case else None,
    }


def settled_diagnostics(judgement: Judgement | None, diagnostics: str) -> str:
    return (
        _EXPECTED.sub("", diagnostics) if judgement and _is_unconfirmed(judgement) else diagnostics
    )


def _is_unconfirmed(judgement: Judgement) -> bool:
    """Whether only the exam has answered the input, or only the solution's widened build."""
    case = judgement.counterexample if judgement.failed_on == "exam" else None
    return case is not None and (case.got is None or case.source == "widened")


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


def _correction(code: Code, problem: Problem, rejected: str, accepted: str) -> str:
    if not rejected:
        return ""
    try:
        before, after = (_own_lines(code, problem, each) for each in (rejected, accepted))
    except syntax.TooSlowToParse:
        return ""
    lines = list(unified_diff(before, after, lineterm=""))[2:]  # Without the two files' names.
    return shorten("\n".join(lines), _LONGEST_CORRECTION, "diff")


def _own_lines(code: Code, problem: Problem, source: str) -> list[str]:
    """Without LeetCode's types, which only an attempt that kept to the stub has been given."""
    return code.without_tests(code.without_prelude(problem, source)).strip().splitlines()
