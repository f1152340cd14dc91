"""One solution on one input, with what it prints."""

from dataclasses import dataclass
from typing import Any

from solver_dagster.core.sandbox import read_result, temporary_scratch
from solver_dagster.core.text import shorten
from solver_dagster.judge.building import Driver
from solver_dagster.judge.execution import EarlyExit, Program, RunLimits
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.preview import compact
from solver_dagster.languages.rust.banned import find_banned
from solver_dagster.problems.problem import Problem

_PRINTS = "prints"  # driver/support/prints.rs writes to this file if it exists.
_PRINTED_CHARACTERS = 2000
_PRINTED_LINES = 50
_DIAGNOSTICS_CHARACTERS = 6000


@dataclass(frozen=True)
class SingleRun:
    """Either an `answer`, or the reason to `stop` before there was one."""

    answer: Any = None
    stop: EarlyExit | None = None
    prints: str = ""


def run_once(judge: Judge, problem: Problem, source: str, args: list[Any]) -> SingleRun:
    if banned := find_banned(source):
        return SingleRun(stop=EarlyExit("forbidden", "\n".join(banned)))
    driver, settings = Driver.of(judge.toolchain), judge.settings
    with temporary_scratch() as scratch:
        built = driver.compile(problem, source, scratch, None)
        if not built.succeeded:
            said = f"The compiler {built.ending}." if built.limit else built.stderr.strip()
            return SingleRun(
                stop=EarlyExit("compile_error", shorten(said, _DIAGNOSTICS_CHARACTERS))
            )
        (scratch / _PRINTS).touch()
        limits = RunLimits(settings.input_seconds, settings.input_seconds * 2, settings.memory_mb)
        run = Program(driver, scratch).run([compact(args)], "answer", limits)
        printed = read_result(scratch, _PRINTS, 8 * _PRINTED_CHARACTERS).decode(errors="replace")
    return SingleRun(next(iter(run.answers), None), run.stop, _start_of(printed))


def _start_of(printed: str) -> str:
    kept = "".join(printed[:_PRINTED_CHARACTERS].splitlines(keepends=True)[:_PRINTED_LINES])
    return kept if kept == printed else f"{kept.rstrip()}\n[the rest is left out]\n"
