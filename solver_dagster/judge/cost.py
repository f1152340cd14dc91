"""What an accepted solution costs, and how its time grows with the input."""

from collections.abc import Iterator
from math import log

from solver_dagster.judge.case_runner import CaseRunner
from solver_dagster.judge.exam.runner import Batch, ExamRunner
from solver_dagster.judge.execution import RunLimits, execute
from solver_dagster.judge.generation.resizing import fraction, scaled, thinned, with_indices_divided
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.judge.preview import compact
from solver_dagster.judge.results import GROWTHS, Measured
from solver_dagster.judge.suite import Case
from solver_dagster.problems.quantities import Arguments
from solver_dagster.problems.values import misfit

UNTOLD = "too small to tell"
UNMEASURED = "not measured"

_EVERY = 8
_LEAST_SECONDS = 0.001
_TRIED = 4
_REPEATS = 3
# Caches and logarithms make time grow a little faster than its power of n.
_ROUNDING = 0.4


def measure(runner: CaseRunner, exam: ExamRunner | None, space: InputSpace | None) -> Measured:
    """Without an exam, the growth is not looked into."""
    slowest = sorted(runner.timed, key=lambda timed: -timed[1])
    seconds = slowest[0][1]
    worth_trying = [case for case, spent in slowest if spent >= max(_LEAST_SECONDS, seconds / 4)]
    growth = _growth(runner, exam, space, worth_trying) if exam and space else UNMEASURED
    return Measured(seconds=seconds, memory_mb=round(runner.peak_bytes / 2**20, 1), growth=growth)


def _growth(runner: CaseRunner, exam: ExamRunner, space: InputSpace, cases: list[Case]) -> str:
    """Compare the times on the slowest input and on a legal eighth of it.

    Cutting can take away what made it slow, so it is cut in several ways and the slowest counts.
    """
    for case, start in _starts(space, cases[:_TRIED]):
        if parts := _legal_parts(exam, space, case, start):
            lines = [case.line, *parts]
            break
    else:
        return UNMEASURED if cases else UNTOLD
    settings = runner.settings
    limits = RunLimits(settings.input_seconds, settings.input_seconds, settings.memory_mb)
    times = execute(runner.program, lines * _REPEATS, "time", limits, retry=False).solving_seconds
    slow, *fast = (min(times[at :: len(lines)], default=0) for at in range(len(lines)))
    if len(times) < len(lines):
        return UNMEASURED
    if slow < _LEAST_SECONDS / 2:
        return UNTOLD
    ratio = len(lines[0]) / len(lines[1])
    ratio = ratio if ratio > 2 else _EVERY  # Only numbers were made smaller.
    power = int(log(slow / max(*fast, 1e-6), ratio) + _ROUNDING)
    per_call = space.layout.interface.constructor is not None
    return GROWTHS[min(max(power - per_call, 0), len(GROWTHS) - 1)] + " per call" * per_call


def _starts(space: InputSpace, cases: list[Case]) -> Iterator[tuple[Case, Arguments]]:
    """The inputs to cut down. A design class's capacity is made smaller too, since the cost of
    a call may depend on it."""
    for case in cases:
        whole = space.layout.named(case.args)
        if space.layout.called and (small := scaled(space, whole, 1 / _EVERY)) != whole:
            yield case, small
        yield case, whole


def _legal_parts(exam: ExamRunner, space: InputSpace, case: Case, start: Arguments) -> list[str]:
    layout, divided = space.layout, with_indices_divided(space, start, _EVERY)
    cuts = [thinned(space, start, _EVERY), fraction(space, start, 1 / _EVERY)]
    cuts += [fraction(space, divided, 1 / _EVERY)] if divided != start else []
    parts = [
        line
        for part in cuts
        if not misfit(args := layout.args(part), layout.interface)
        if (line := compact(args)) != case.line and space.allows(part, space.extents(part))
    ]
    batch = Batch("valid", [{"line": part} for part in parts])
    records = exam.run({"parts": batch}).records["parts"] if parts else []
    return [part for part, record in zip(parts, records, strict=True) if record.valid]
