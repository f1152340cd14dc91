"""Asking an exam about inputs and answers that did not come from its own generators."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from solver_dagster.core.sandbox import MIB
from solver_dagster.judge.exam.inputs import Unfit, expected_answer
from solver_dagster.judge.exam.runner import Batch, ExamRunner, JobResult
from solver_dagster.judge.exam.variations import spoiled
from solver_dagster.judge.preview import compact
from solver_dagster.judge.results import Counterexample, Opinion
from solver_dagster.judge.suite import Case, Suite
from solver_dagster.problems.comparison import normal_form, same
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.problem import Problem, interface_of
from solver_dagster.problems.values import answer_fits


def checked(exam: ExamRunner, answers: Sequence[tuple[str, Any]]) -> list[bool | None]:
    """Whether `check` accepts each answer to its input; None where it hung.

    A `check` that raises has rejected the answer: it is known to cope with a right one.
    """
    return [None if record.hung else bool(record.accepted) for record in rulings(exam, answers)]


def rulings(
    exam: ExamRunner, answers: Sequence[tuple[str, Any]], several_answers: bool = False
) -> list[JobResult]:
    """Where `check` accepts an answer, it is tried on the same input with spoiled ones too."""
    jobs = [
        {
            "line": line,
            "got": got,
            "spoiled": spoiled(got, several_answers),
            "any": not several_answers,
        }
        for line, got in answers
    ]
    return exam.run({"answers": Batch("check", jobs)}).records["answers"]


def answered(
    case: Case, record: JobResult, interface: Interface, *, trust_fast: bool
) -> Case | None:
    """With the answer that the exam found, if any. None if the input is not legal.

    An answer that does not fit its type shows that LeetCode would never ask for it.
    """
    by_fast = record.expected is None and trust_fast
    answer = record.fast if by_fast else record.expected
    if not record.valid:
        return None
    if answer is None or record.accepted is False:
        return case
    args = case.args if interface.constructor else []
    if not answer_fits(answer, args, interface):
        return None
    expected = normal_form(answer, args, interface)
    return replace(case, expected=expected, source="fast" if by_fast else "reference")


def ask_reference(exam: ExamRunner, case: Case, interface: Interface) -> Case | None:
    """As `answered`, for one legal input on which `reference` may spend some seconds."""
    return _ask(exam, case, interface, total_steps=1, fast_bytes=0)


def ask_fast(exam: ExamRunner, case: Case, interface: Interface) -> Case | None:
    return _ask(exam, case, interface, total_steps=0, fast_bytes=1)


def _ask(
    exam: ExamRunner, case: Case, interface: Interface, total_steps: int, fast_bytes: int
) -> Case | None:
    job = {"line": case.line, "is_valid": True}
    batch = Batch("large", [job], with_check=False, total_steps=total_steps, fast_bytes=fast_bytes)
    (record,) = exam.run({"one": batch}).records["one"]
    return answered(case, record, interface, trust_fast=True) if record.valid else case


def consult(
    exam: ExamRunner,
    problem: Problem,
    args: list[Any],
    answers: Sequence[Any],
    *,
    trust_fast: bool = False,
    trust_check: bool = True,
) -> Opinion:
    interface, line = interface_of(problem), compact(args)
    job = [{"line": line}]
    batches = {
        "validity": Batch("valid", job),
        "answer": Batch("answer", job, with_check=trust_check),
    }
    output = exam.run(batches)
    valid, has_check = output.records["validity"][0].valid, "check" in output.functions
    try:
        expected = expected_answer(output.records["answer"][0], args, interface)
    except Unfit:
        found = ask_fast(exam, Case("max", line), interface) if trust_fast and valid else None
        expected, has_check = (
            found and found.expected,
            has_check and problem.answer_rule.several_answers,
        )
    if expected is None:
        return Opinion(valid=valid, expected=None, accepts=[False] * len(answers))
    fitting = [answer_fits(answer, args, interface) for answer in answers]
    depths = problem.answer_rule.unordered_depths
    right = [
        fits and same(expected, normal_form(answer, args, interface), depths)
        for fits, answer in zip(fitting, answers, strict=True)
    ]
    if has_check and trust_check:
        asked = [(line, answer) for answer in answers]
        records = rulings(exam, asked, problem.answer_rule.several_answers)
        right = [
            by_rule if record.gave_up or record.hung else bool(record.accepted)
            for by_rule, record in zip(right, records, strict=True)
        ]
    accepts = [fits and is_right for fits, is_right in zip(fitting, right, strict=True)]
    return Opinion(valid=valid, expected=expected, accepts=accepts)


def as_cases(
    exam: ExamRunner, problem: Problem, suite: Suite, inputs: Sequence[list[Any]]
) -> list[Counterexample] | None:
    space, cases = suite.space, []
    if space:
        inputs = [
            each
            for each in inputs
            if not space.bounds.breach(space.extents(space.layout.named(each)))
        ]
    asked = [Case("max", compact(args), own=True) for args in inputs]
    batch = Batch("large", [{"line": case.line} for case in asked], with_check=False)
    for case, record in zip(asked, exam.run({"all": batch}).records["all"], strict=True):
        found = answered(case, record, interface_of(problem), trust_fast=False)
        if record.valid is None or (found and not found.is_answered):
            return None
        cases += [replace(found, kind="medium").counterexample()] if found else []
    return cases


def answered_too(
    exam: ExamRunner, problem: Problem, cases: Sequence[Case], *, trust_fast: bool
) -> list[Case | None]:
    """Another exam's cases with this exam's answers. None where it has none, or rules one out."""
    batch = Batch(
        "large",
        [{"line": case.line} for case in cases],
        with_check=False,
        reference_seconds=6,
        fast_bytes=4 * MIB * trust_fast,
    )
    records, interface = exam.run({"all": batch}).records["all"], interface_of(problem)
    found = (
        answered(case.unanswered(), record, interface, trust_fast=trust_fast)
        for case, record in zip(cases, records, strict=True)
    )
    return [case if case and case.expected is not None else None for case in found]
