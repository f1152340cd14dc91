"""Compiling a snippet with LeetCode's imports, and running it under the driver."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solver_dagster.core import syntax
from solver_dagster.core.sandbox import MIB, Finished, Limits, Sandbox
from solver_dagster.core.text import shorten
from solver_dagster.languages import counting
from solver_dagster.languages.driver import Build, CompileError, Crash, Forbidden, Program
from solver_dagster.languages.java import allowed, grammar
from solver_dagster.languages.java.jdk import Jdk
from solver_dagster.languages.java.stub import calls_text
from solver_dagster.problems.problem import Problem

FILE = "Solution.java"
IMPORTS = (
    "import java.math.*;",
    "import java.util.*;",
    "import java.util.concurrent.*;",
    "import java.util.function.*;",
    "import java.util.stream.*;",
    "import support.*;",
)

_COUNTERS = "import static judge.Counters.$runs;import static judge.Counters.$times;"
_THREW = 101  # The exit status that driver/judge/Driver.java gives an exception.
_FOR_SOLUTIONS = (
    "-Xmn16m",  # Garbage is collected early, so the peak of memory is what the solution keeps.
    "-XX:-OmitStackTraceInFastThrow",
    # Without these, the driver cannot end the process while a loop over an `int` spins.
    *("-XX:+UseCountedLoopSafepoints", "-XX:LoopStripMiningIter=1000"),
    "-XX:StackReservedPages=0",  # Else a stack overflow takes gigabytes to report.
    "-Djava.util.concurrent.ForkJoinPool.common.parallelism=0",  # Parallel streams are timed too.
)
_VIRTUAL_MACHINE_BYTES = 64 * MIB


@dataclass(frozen=True)
class JavaCompiler:
    """An overflow is not an error in Java, so `checked` is `plain`, and only answers show one.

    Where a product has overflowed in the `counting` build, the `widened` one gives the answers that
    the exam lacks.
    """

    sandbox: Sandbox

    def compile(self, problem: Problem, source: str, folder: Path, build: Build) -> Program:
        jdk, imports = Jdk.find(self.sandbox), "".join(IMPORTS)
        snippet = imports + _as_on_leetcode(problem, source)  # No line moves.
        if build == "widened":
            snippet = _widened(jdk, snippet, folder)
        calls = {"LeetCodeCalls.java": imports + "\n" + calls_text(problem, source)}
        lines = compile_counted(jdk, snippet, calls, folder) if build == "counting" else None
        if lines is None and not (built := jdk.javac({FILE: snippet} | calls, folder)).succeeded:
            said = built.stderr.replace(imports, "").replace(" " * len(imports), "")
            raise CompileError("javac", replace(built, stderr=_against_the_stub(said)))
        if refusals := allowed.refusals(folder / "classes", source):
            raise Forbidden("javac", "\n".join(refusals))
        return _Classes(jdk, folder, lines)


def compile_counted(jdk: Jdk, source: str, more: dict[str, str], folder: Path) -> list[int] | None:
    """The line of each counter, or None if the source does not compile with counters."""
    text, lines = with_counters(_with_watched_products(source))
    return lines if jdk.javac({FILE: _COUNTERS + text} | more, folder).succeeded else None


def with_counters(source: str) -> tuple[str, list[int]]:
    return counting.with_counters(source, grammar.GRAMMAR.parse(source), "$runs[{}]++;")


@dataclass(frozen=True)
class _Classes:
    jdk: Jdk
    folder: Path
    counted_lines: list[int] | None

    def run(self, arguments: Sequence[str], limits: Limits) -> Finished:
        """The heap gets all the memory that is allowed, and the virtual machine its own."""
        heap = [f"-Xmx{max(int(memory), 32 * MIB)}" for memory in arguments[3:4]]
        counters = f"-Dcounters={len(self.counted_lines or ())}"
        limits = replace(limits, memory_bytes=limits.memory_bytes + _VIRTUAL_MACHINE_BYTES)
        command = [*_FOR_SOLUTIONS, *(heap or ["-Xmx64m"]), counters, "judge.Driver", *arguments]
        return self.jdk.java(command, self.folder, limits)

    def crash(self, finished: Finished) -> Crash | None:
        frames, threw, error = finished.stderr.partition("threw ")
        if finished.exit_code != _THREW or not threw:
            return None
        if error.startswith("java.lang.StackOverflowError"):
            return Crash("overflowed a stack of 256 MB")
        place = re.search(rf"at {FILE}:\d+", frames)
        error = shorten(error.strip().removeprefix("java.lang."), 1000)
        return Crash(f"threw {error}" + (f", {place[0]}" if place else ""))

    def has_truncated(self) -> bool:
        return (self.folder / "overflowed").exists()  # driver/judge/Counters.java makes this file.

    def lines_not_run(self) -> list[int] | None:
        return self.counted_lines and counting.lines_not_run(self.folder, self.counted_lines)


def _widened(jdk: Jdk, snippet: str, folder: Path) -> str:
    (folder / FILE).write_text(snippet, encoding="utf-8")
    widened = jdk.tool(["judge.Widener", FILE], folder)
    if not widened.succeeded:
        raise CompileError("javac", widened)
    return widened.stdout


def _with_watched_products(source: str) -> str:
    """A product of literals is left alone, since it may have to stay a constant."""
    edits = list[syntax.Edit]()
    for node in syntax.walk(grammar.GRAMMAR.parse(source)):
        times = node.child_by_field_name("operator")
        if times and times.type == "*" and any(it.type == "identifier" for it in syntax.walk(node)):
            edits.insert(0, syntax.Edit(node.end_byte, node.end_byte, ")"))
            edits.append(syntax.Edit(node.start_byte, node.start_byte, " $times("))
            edits.append(syntax.Edit(times.start_byte, times.end_byte, ","))
    return syntax.apply_edits(source, edits)


def _as_on_leetcode(problem: Problem, source: str) -> str:
    """In a file of any name, with LeetCode's `Pair`, and with the driver's nodes for its own."""
    root = grammar.GRAMMAR.parse(source)
    edits = (
        syntax.Edit(node.start_byte, node.end_byte, re.sub(r".", " ", syntax.text(node)))
        for node in grammar.out_of_place(problem, root)
    )
    return syntax.apply_edits(source, edits)


def _against_the_stub(said: str) -> str:
    """An error in the judge's own file is a departure from the stub."""
    return re.sub(r"(?m)^LeetCodeCalls\.java:\d+:", "Where LeetCode calls the solution:", said)
