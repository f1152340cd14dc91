"""The protocol between the judge and a built solution, which is the same in every language.

The judge starts a `Program` in its folder, with one of two lists of arguments:

    answer|time CASE_MICROSECONDS TOTAL_MICROSECONDS MEMORY_BYTES ANSWERS
    calibrate

The program calls the solution on each line of the file `CASES`, a JSON list of arguments. For each
it adds a line to `RESULTS`: the case's CPU microseconds, those of the solution alone, the peak
resident bytes so far, the path, and the answer as JSON. The path is a number that is the same for
cases which take the same branches; a build that cannot tell always gives the same one.

Answers after the first ANSWERS are `null`, as are all with `time`. What the solution prints goes to
`PRINTS`, if that file exists. At a limit the program ends with an `Exit` status. With `calibrate`,
it prints the microseconds of a fixed task, which takes as long as that of Rust's driver.
"""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from solver_dagster.core.sandbox import Finished, Limits
from solver_dagster.problems.problem import Problem

CASES, RESULTS, PRINTS = "cases", "results", "prints"

Build = Literal["plain", "checked", "counting", "widened"]
"""`plain` is LeetCode's build. `checked` stops at an overflow, and `counting` also counts the lines
that run. `widened` is `checked` with 64-bit integers in place of 32-bit ones."""


class Exit(IntEnum):
    CASE_TIME = 70
    TOTAL_TIME = 71
    MEMORY = 72
    ASLEEP = 73


class CompileError(Exception):
    """The message is what the compiler said. `ending` is a clause such as "rustc exited with 1"."""

    verdict: Literal["compile_error", "forbidden"] = "compile_error"

    def __init__(self, compiler: str, outcome: Finished | str) -> None:
        if isinstance(outcome, str):
            said, ending = outcome, "refused it"
        else:
            ending = outcome.ending
            said = f"The compiler {ending}." if outcome.limit else outcome.stderr.strip()
        super().__init__(said)
        self.ending = f"{compiler} {ending}"


class Forbidden(CompileError):
    """What was built uses files, the network, processes or the like."""

    verdict = "forbidden"


class Crash(NamedTuple):
    """`message` goes on from "the solution", as in "overflowed a stack of 256 MB"."""

    message: str
    is_overflow: bool = False


class Program(Protocol):
    """One build of one solution."""

    @property
    def folder(self) -> Path: ...

    def run(self, arguments: Sequence[str], limits: Limits) -> Finished:
        """Run it in the sandbox."""

    def crash(self, finished: Finished) -> Crash | None:
        """What went wrong, if the language has words for the way in which this run ended."""

    def has_truncated(self) -> bool:
        """Whether a cast to a 32-bit integer has lost bits in any run of this checked build."""

    def lines_not_run(self) -> list[int] | None:
        """The solution's lines that no run has reached. None if this build does not count lines."""


class Compiler(Protocol):
    def compile(self, problem: Problem, source: str, folder: Path, build: Build) -> Program:
        """Build a module or a plain snippet in an empty folder, or raise `CompileError`.

        A language that has no `widened` build raises it for that one.
        """
