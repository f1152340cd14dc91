"""Asking an exam's generators for inputs, and keeping those that are fit to judge with."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import median

from pydantic_core import from_json

from solver_dagster.core.sandbox import MIB
from solver_dagster.judge.exam.runner import NOT_REACHED, Batch, JobResult
from solver_dagster.judge.preview import compact, preview
from solver_dagster.judge.results import InputKind
from solver_dagster.judge.suite import Case
from solver_dagster.problems.comparison import normal_form
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.values import answer_fits, misfit

# Counts and bytes decide how much is generated, so that a seed gives the same inputs on any
# machine. The seconds only cut short an exam that is far slower than it was asked to be.
_DRAWS: dict[InputKind, int] = {"tiny": 300, "wide": 200, "medium": 40, "max": 10}
_PACES, _WORTH_TRYING_SECONDS = 9, 0.4


class Unfit(Exception):
    """Why an input is dropped, in words for the exam's author."""


@dataclass
class GeneratedInputs:
    """The usable inputs, and for each kind why the others were dropped."""

    cases: list[Case] = field(default_factory=list)
    dropped: dict[InputKind, list[str]] = field(default_factory=dict)


def generation(seed: int, with_check: bool = True) -> dict[str, Batch]:
    """Each input has a seed of its own, so dropping one changes no other."""
    return {
        kind: Batch(
            "generate",
            [{"kind": kind, "seed": f"{seed} {kind} {draw}"} for draw in range(draws)],
            job_seconds=10 if kind == "max" else 2,
            total_seconds=15 if kind == "max" else 10,
            total_bytes=(2 if kind == "max" else 4) * MIB,
            with_check=with_check,
            fast_bytes=4 * MIB,
        )
        for kind, draws in _DRAWS.items()
    }


def collect(
    records: Mapping[str, list[JobResult]], interface: Interface, examples: Iterable[Case]
) -> GeneratedInputs:
    found = GeneratedInputs()
    seen = {(example.line, False) for example in examples}
    for kind in _DRAWS:
        for record in records[kind]:
            if record.repeated or record is NOT_REACHED:
                continue
            try:
                case = _case(kind, record, interface)
            except Unfit as why:
                found.dropped.setdefault(kind, []).append(str(why))
                continue
            if (identity := (case.line, kind == "max")) not in seen:
                seen.add(identity)
                found.cases.append(case)
    found.cases.sort(key=lambda case: len(case.line))
    return found


def affordable_length(records: Mapping[str, list[JobResult]]) -> int:
    """The longest input that `reference` may answer in time, if it keeps the pace that it has on
    the longest ones that it has answered."""
    timed = [
        (len(each.line), each.seconds)
        for kind in _DRAWS
        for each in records[kind]
        if each.line and each.seconds is not None
    ]
    paces = [length / max(seconds, 1e-6) for length, seconds in sorted(timed)[-_PACES:]]
    return int(median(paces) * _WORTH_TRYING_SECONDS) if paces else 0


def expected_answer(record: JobResult, args: list[object], interface: Interface) -> object:
    """The reference's answer in its normal form. Raises `Unfit` if it cannot be relied on."""
    if record.error:
        raise Unfit(record.error)
    if not answer_fits(record.expected, args, interface):
        answer = preview(record.expected, 200)
        raise Unfit(f"`reference` returned {answer}, which does not fit the answer's Rust type")
    if record.accepted is False:
        raise Unfit(f"`check` rejected {preview(record.expected, 200)}, the answer of `reference`")
    return normal_form(record.expected, args, interface)


def _case(kind: InputKind, record: JobResult, interface: Interface) -> Case:
    if record.line is None:
        raise Unfit(record.error)
    try:
        args = from_json(record.line, allow_inf_nan=False)
    except ValueError:
        raise Unfit("the input is nested too deeply or cannot be read as JSON") from None
    try:
        if fault := misfit(args, interface):
            raise Unfit(fault)
        if not record.valid:
            raise Unfit(record.error or "`valid` returned False")
        expected = None if kind == "max" else expected_answer(record, args, interface)
    except Unfit as why:
        raise Unfit(f"{why}, for the input {preview(args, 200)}") from None
    return Case(kind, compact(args), expected)
