"""Making a failing input smaller while it stays legal and fails."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from solver_dagster.core.sandbox import MIB
from solver_dagster.judge.exam.queries import answered
from solver_dagster.judge.exam.runner import Batch, ExamRunner
from solver_dagster.judge.generation.resizing import smaller
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.judge.preview import PREVIEW_CHARACTERS, compact
from solver_dagster.judge.results import Judgement
from solver_dagster.judge.suite import Case, Suite
from solver_dagster.problems.values import misfit

_ROUNDS = 24
_TRIED_AT_ONCE = 150
_BYTES_AT_ONCE, _BYTES = MIB, 5 * MIB


def shrink(
    failure: Judgement,
    exam: ExamRunner,
    suite: Suite,
    first_failure: Callable[[Sequence[Case]], Judgement | None],
) -> Judgement:
    """Each round tries many smaller inputs at once, and goes on from the smallest that fails."""
    room = _BYTES
    for _ in range(_ROUNDS):
        if failure.counterexample is None or suite.space is None or room < 0:
            break
        failed = Case.of(failure.counterexample)
        lines = sorted(_smaller_lines(suite.space, failed), key=len)
        room -= sum(map(len, lines))
        cases = list(_legal(exam, suite, suite.space, lines, failed)) if lines else []
        found = first_failure(cases) if cases else None
        if found is None or found.verdict != failure.verdict:
            break
        failure = found
    return failure


def _smaller_lines(space: InputSpace, failed: Case) -> list[str]:
    layout, lines, room = space.layout, dict[str, None](), _BYTES_AT_ONCE
    for named in smaller(space, layout.named(failed.args)):
        line = compact(args := layout.args(named))
        room -= len(line)
        is_new = len(line) < len(failed.line) and line not in lines
        if (
            is_new
            and not misfit(args, layout.interface)
            and space.allows(named, space.extents(named))
        ):
            lines[line] = None
        if room < 0 or len(lines) == _TRIED_AT_ONCE:
            break
    return list(lines)


def _legal(
    exam: ExamRunner, suite: Suite, space: InputSpace, lines: list[str], failed: Case
) -> Iterator[Case]:
    batch = Batch(
        "large",
        [{"line": line} for line in lines],
        job_seconds=2,
        total_seconds=2,
        with_check=False,
        job_steps=300_000,
        total_steps=1_500_000,
        fast_bytes=_BYTES_AT_ONCE * suite.has_fast,
        reference_seconds=0.5,
        fast_seconds=1.5,
        max_hangs=1,
    )
    for line, record in zip(lines, exam.run({"smaller": batch}).records["smaller"], strict=True):
        case = answered(
            Case("max", line, own=True), record, space.layout.interface, trust_fast=suite.has_fast
        )
        if case and case.is_answered and case.source == "reference" and failed.kind != "max":
            yield replace(case, kind=failed.kind)
        elif (
            case
            and case.is_answered
            and case.source == "reference"
            and len(line) < PREVIEW_CHARACTERS
        ):
            yield replace(case, kind="medium")
        elif case and failed.kind == "max":
            yield case
