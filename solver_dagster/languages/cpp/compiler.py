"""Compiling a snippet with the driver, running it, and saying what a sanitizer found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solver_dagster.core import syntax
from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import Finished, Limits, Sandbox
from solver_dagster.core.syntax import Edit, apply_edits
from solver_dagster.core.text import shorten
from solver_dagster.languages import counting
from solver_dagster.languages.cpp.allowed import is_allowed
from solver_dagster.languages.cpp.code import GRAMMAR, SOURCE, CppCode
from solver_dagster.languages.cpp.texts import calls
from solver_dagster.languages.cpp.toolchain import INSTALL_LEETCODES, Toolchain
from solver_dagster.languages.driver import Build, CompileError, Crash, Exit, Forbidden, Program
from solver_dagster.problems.problem import Problem

_OBJECT = "solution.o"
_CALLS = "judge_calls.cpp"
_MOST_SYMBOLS_NAMED = 5
_OLD_COMPILER = (
    "A `this auto` parameter needs a newer compiler. Pass the lambda to itself instead, or "
    f"install LeetCode's compiler with `{INSTALL_LEETCODES}`."
)
_FAULT = re.compile(
    r"runtime error: (.*)|(uncaught exception: .*)|(Assertion .* failed)"
    r"|ERROR: (AddressSanitizer: .*?)(?: on (?:unknown )?(?:address )?0x|:? \(|:? 0x|: memory|$)",
    re.MULTILINE,
)
_OVERFLOW = re.compile(r"cannot be represented in type|outside the range of representable")
_OUT_OF_MEMORY = re.compile(r"AddressSanitizer: (hard rss limit|out-of-memory|allocation-size-too)")
_MEANINGS = {
    "AddressSanitizer: stack-overflow": "overflowed a stack of 256 MB",
    "AddressSanitizer: SEGV": "used a null or wild pointer",
    "AddressSanitizer: ABRT": "aborted",
}


@dataclass(frozen=True)
class CppCompiler:
    """LeetCode runs C++ under the sanitizers, so the `plain` build has every check too."""

    sandbox: Sandbox

    def compile(self, problem: Problem, source: str, folder: Path, build: Build) -> Program:
        toolchain = Toolchain.find(self.sandbox)
        for variant, lines in _variants(CppCode().without_prelude(problem, source), build):
            (folder / SOURCE).write_text(_with_calls(problem, variant, lines), encoding="utf-8")
            built = toolchain.compile([SOURCE], folder)
            if built.succeeded or built.limit:
                break
        if re.search(
            r"error: (attempt to use (a )?poisoned|GNU-style inline assembly)", built.stderr
        ):
            raise Forbidden(toolchain.compiler.name, "The solution uses assembly.")
        if not built.succeeded:
            raise CompileError(toolchain.compiler.name, replace(built, stderr=errors_in(built)))
        _link(toolchain, folder)
        _check_symbols(toolchain, folder)
        return _Executable(toolchain, folder, lines)


@dataclass(frozen=True)
class _Executable:
    toolchain: Toolchain
    folder: Path
    counted_lines: list[int]

    def run(self, arguments: Sequence[str], limits: Limits) -> Finished:
        finished = self.toolchain.run(arguments, self.folder, limits)
        is_memory = _OUT_OF_MEMORY.search(finished.stderr)
        return replace(finished, exit_code=Exit.MEMORY) if is_memory else finished

    def crash(self, finished: Finished) -> Crash | None:
        if not (found := _FAULT.search(finished.stderr)):
            return None
        fault = shorten(next(filter(None, found.groups()), ""), 1000)
        place = re.search(rf"\b{re.escape(SOURCE)}:\d+", finished.stderr)
        at = f" at {place[0]}" if place else ""
        message = _MEANINGS[fault] + at if fault in _MEANINGS else f"stopped{at}: {fault}"
        return Crash(message, is_overflow=bool(_OVERFLOW.search(fault)))

    def has_truncated(self) -> bool:
        return False  # g++ has no check for it, and it shows in the answers.

    def lines_not_run(self) -> list[int] | None:
        lines = self.counted_lines
        return counting.lines_not_run(self.folder, lines) if lines else None


def errors_in(built: Finished) -> str:
    """Without warnings, and without the pages of candidates from the standard library."""
    remarks = re.findall(r"(?m)^\S.*\n(?: .*\n)*", built.stderr + "\n")
    wanted = rf"[^\n]*\berror\b|({SOURCE}|{_CALLS}):\d+:\d+: +(note|required)"
    errors = "".join(each for each in remarks if re.match(wanted, each)) or built.stderr
    errors = re.sub(rf"(?m)^{_CALLS}:[\d:]+", "Where LeetCode calls the solution:", errors)
    is_too_new = re.search("error: expected .* before .this.", errors)
    return f"{_OLD_COMPILER}\n{errors}" if is_too_new else errors


def _variants(source: str, build: Build) -> list[tuple[str, list[int]]]:
    """The texts to compile, each with its counters' lines. The first that compiles is used."""
    if build == "widened":
        return [(_widened(source), [])]
    if build == "counting":  # The compiler's complaints have to be about the real source.
        root = GRAMMAR.parse(source)
        return [counting.with_counters(source, root, "judge_support::count({});"), (source, [])]
    return [(source, [])]


def _widened(source: str) -> str:
    """Literals are widened too, since `max(total, 0)` needs two values of one type."""
    edits = []
    for node in syntax.walk(GRAMMAR.parse(source)):
        text = "" if node.child_count else syntax.text(node)
        if text == "int" and node.parent and node.parent.type != "sized_type_specifier":
            edits.append(Edit(node.start_byte, node.end_byte, "long long"))
        elif node.type == "number_literal" and text.lstrip("-").isdecimal():
            edits.append(Edit(node.end_byte, node.end_byte, "LL"))
    return apply_edits(source, edits)


def _with_calls(problem: Problem, source: str, counted_lines: list[int]) -> str:
    return (
        f'{source}\n\n#line 1 "{_CALLS}"\n{calls(problem)}'
        f"uint64_t judge_support::counts[{len(counted_lines) + 1}];\n"
        f"const size_t judge_support::counters = {len(counted_lines)};\n"
    )


def _link(toolchain: Toolchain, folder: Path) -> None:
    # The solution's own `main`, or a global such as `int open`, must not stand in for the driver's.
    private = ["--wildcard", "--localize-symbol=[a-z]*", "--localize-symbol=_[!Z]*"]
    _binutils(toolchain, folder, "objcopy", *private)
    linked = toolchain.link([_OBJECT], folder, "main.o", "values.o")
    if not linked.succeeded:
        raise CompileError("the linker", linked)


def _check_symbols(toolchain: Toolchain, folder: Path) -> None:
    listing = ("nm", "--undefined-only", "--no-sort", "--format=just-symbols")
    needed = _binutils(toolchain, folder, *listing)
    if all(map(is_allowed, needed)):
        return
    names = zip(needed, _binutils(toolchain, folder, *listing, "--demangle"), strict=True)
    refused = {re.split(r"[<(]", name)[0] for symbol, name in names if not is_allowed(symbol)}
    named = ", ".join(f"`{name}`" for name in sorted(refused, key=len)[:_MOST_SYMBOLS_NAMED])
    raise Forbidden(
        toolchain.compiler.name,
        f"The solution needs {named}. It may use the standard library to compute and to print, "
        "but not for files, the network, processes, threads or the environment.",
    )


def _binutils(toolchain: Toolchain, folder: Path, *command: str) -> list[str]:
    finished = toolchain.tool([*command, _OBJECT], folder)
    if not finished.succeeded:
        raise ToolMissing(
            f"{command[0]} {finished.ending} ({finished.stderr.strip()[:300]}). "
            "Run `sudo apt-get install binutils` or `sudo dnf install binutils`"
        )
    return finished.stdout.splitlines()
