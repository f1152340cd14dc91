"""Running a compiled solution on inputs, within limits that are scaled to the machine."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic_core import from_json

from solver_dagster.core.errors import Unavailable
from solver_dagster.core.sandbox import MIB, Finished, Limits, read_result
from solver_dagster.judge.results import Verdict
from solver_dagster.languages.driver import CASES, RESULTS, Crash, Exit, Program

# What `driver calibrate` takes on the machine where the default limits were measured.
_REFERENCE_MICROSECONDS = 8_000
_MAX_SLOWDOWN = 20
_RESULTS_BYTES = 32 * MIB

Mode = Literal["answer", "time"]


@dataclass(frozen=True)
class RunLimits:
    input_seconds: float
    total_seconds: float
    memory_mb: int

    def scaled(self, factor: float) -> "RunLimits":
        return RunLimits(self.input_seconds * factor, self.total_seconds * factor, self.memory_mb)


@dataclass(frozen=True)
class EarlyExit:
    """Why a run ended early. With `over_total`, no single input is to blame."""

    verdict: Verdict
    message: str
    over_total: bool = False
    is_overflow: bool = False


@dataclass(frozen=True)
class Execution:
    """An answer and a CPU time for each input before the one that the run stopped at.

    `solving_seconds` leave out the reading of a function's arguments and the writing of its answer.
    `paths` are equal for inputs that took the same branches.
    """

    answers: list[Any]
    seconds: list[float]
    stop: EarlyExit | None
    solving_seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    paths: list[int] = field(default_factory=list)


def execute(
    program: Program,
    inputs: Sequence[str],
    mode: Mode,
    allowance: RunLimits,
    *,
    answers: int | None = None,
    retry: bool = True,
) -> Execution:
    """A time-out counts only if it happens again once the machine's speed is allowed for.

    With `answers`, only so many of the first inputs have theirs written.
    """
    wanted = len(inputs) if answers is None else answers
    with (program.folder / CASES).open("w", encoding="utf-8") as cases:
        cases.writelines(f"{line}\n" for line in inputs)
    run, ran_out_of_time = _attempt(program, len(inputs), wanted, mode, allowance)
    if ran_out_of_time and retry:
        scaled = allowance.scaled(measure_slowdown(program))
        run, _ = _attempt(program, len(inputs), wanted, mode, scaled)
    return run


def measure_slowdown(program: Program) -> float:
    """How many times more CPU time than on the reference machine a fixed task takes now."""
    finished = program.run(["calibrate"], Limits())
    if not finished.succeeded:
        raise Unavailable(
            f"The judge cannot measure this machine's speed: its test program {finished.ending}. "
            "Run `solver doctor` to check the tools"
        )
    return min(max(int(finished.stdout) / _REFERENCE_MICROSECONDS, 1), _MAX_SLOWDOWN)


def _attempt(
    program: Program, count: int, wanted: int, mode: Mode, allowance: RunLimits
) -> tuple[Execution, bool]:
    """One run, and whether it ran out of time."""
    memory = allowance.memory_mb * MIB
    microseconds = [allowance.input_seconds * 1e6, allowance.total_seconds * 1e6]
    # The driver enforces the allowance; these only stand behind it.
    limits = Limits(
        cpu_seconds=allowance.total_seconds + 5,
        wall_seconds=60 + 10 * allowance.total_seconds,
        memory_bytes=memory + 64 * MIB,
        file_bytes=_RESULTS_BYTES,
    )
    finished = program.run([mode, *(str(int(n)) for n in (*microseconds, memory, wanted))], limits)
    run = _parse(read_result(program.folder, RESULTS, _RESULTS_BYTES), count)
    stop = None if len(run.answers) == count else _explain(program, finished, allowance)
    return replace(run, stop=stop), finished.exit_code in (Exit.CASE_TIME, Exit.TOTAL_TIME)


def _parse(results: bytes, count: int) -> Execution:
    """The solution's process wrote this, so a line that makes no sense ends the results."""
    answers, seconds, solving_seconds, peak_bytes, paths = [], [], [], 0, []
    for line in results.split(b"\n", count)[:-1]:
        *figures, answer = line.split(b" ", 4)
        try:
            spent, solving, peak_bytes, path = map(int, figures)
            answers.append(from_json(answer, allow_inf_nan=False))
        except ValueError:
            break
        seconds.append(spent / 1e6)
        solving_seconds.append(solving / 1e6)
        paths.append(path)
    return Execution(answers, seconds, None, solving_seconds, peak_bytes, paths)


def _explain(program: Program, finished: Finished, allowance: RunLimits) -> EarlyExit:
    code = finished.exit_code
    if code == Exit.CASE_TIME:
        limit = f"{allowance.input_seconds:.2f} s"
        return EarlyExit("time_limit", f"needed more than {limit} of CPU time for one input")
    if code == Exit.TOTAL_TIME:
        limit = f"{allowance.total_seconds:.2f} s"
        return EarlyExit(
            "time_limit", f"needed more than {limit} of CPU time in all", over_total=True
        )
    if code == Exit.ASLEEP:
        return EarlyExit("time_limit", "slept or waited instead of answering")
    if finished.limit in ("cpu", "wall"):
        return EarlyExit("time_limit", finished.ending)
    if code == Exit.MEMORY or finished.limit == "memory":
        return EarlyExit("memory_limit", f"needed more than {allowance.memory_mb} MB of memory")
    if finished.signal == signal.SIGXFSZ:
        return EarlyExit("runtime_error", f"gave more than {_RESULTS_BYTES // MIB} MB of answers")
    crash = program.crash(finished) or Crash(f"{finished.ending} before it answered")
    return EarlyExit("runtime_error", crash.message, is_overflow=crash.is_overflow)
