"""Compiling a solution as a library that the driver loads, and running it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solver_dagster.core import syntax
from solver_dagster.core.errors import ToolMissing, Unavailable
from solver_dagster.core.sandbox import Finished, Limits, Sandbox
from solver_dagster.core.syntax import Edit, apply_edits
from solver_dagster.core.templates import render
from solver_dagster.core.text import shorten
from solver_dagster.languages.driver import Build, CompileError, Crash, Program
from solver_dagster.languages.rust import grammar, types
from solver_dagster.languages.rust.driver_build import FLAGS, Driver
from solver_dagster.languages.rust.grammar import string_literal
from solver_dagster.languages.rust.prelude import missing_definitions, provided_lines
from solver_dagster.languages.rust.profiles import line_counts
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems.problem import Problem, interface_of

_EDITIONS = ("2024", "2021")
_CHECKS = "-Coverflow-checks=on"
_COUNTERS = ("-Cinstrument-coverage", "--cfg=judge_counters")
_NARROW = re.compile(r"(?:\d\w*)?i32")
_LEETCODES_CRATES = ("itertools", "rand", "regex")
_MISSING_CRATE = re.compile(r"(?:crate|crate or module|crate for|crate named) `(\w+)`")
_PANICKED = 101  # The exit status that driver/main.rs gives a panic.
_OVERFLOW = re.compile(r"attempt to [a-z ]+ with overflow")


@dataclass(frozen=True)
class RustCompiler:
    """With no `edition`, a source may be of any recent one."""

    sandbox: Sandbox
    edition: str | None = None

    def compile(self, problem: Problem, source: str, folder: Path, build: Build) -> Program:
        driver = Driver.of(Toolchain.find(self.sandbox))
        flags = {"plain": [], "counting": [_CHECKS, *_COUNTERS]}.get(build, [_CHECKS])
        for variant in _variants(source, build):
            built = compile_crate(driver, problem, variant, folder, self.edition, flags)
            if built.succeeded:
                return _Library(driver, folder, problem, source)
            if built.limit:
                break
        if build == "counting" and "profiler_builtins" in built.stderr and not built.limit:
            return self.compile(problem, source, folder, "checked")  # This Rust cannot count lines.
        raise CompileError("rustc", _with_note_on_crates(built))


@dataclass(frozen=True)
class _Library:
    driver: Driver
    folder: Path
    problem: Problem
    source: str

    def run(self, arguments: Sequence[str], limits: Limits) -> Finished:
        toolchain = self.driver.toolchain
        return toolchain.sandbox.run(
            [self.driver.executable, *arguments],
            scratch=self.folder,
            limits=limits,
            readable=[self.driver.folder, toolchain.sysroot / "lib"],
            env={"LLVM_PROFILE_FILE": "%m.profraw"},  # For a build with counters; runs add up.
        )

    def crash(self, finished: Finished) -> Crash | None:
        if finished.exit_code == _PANICKED and "panicked at" in finished.stderr:
            message = finished.stderr[finished.stderr.rindex("panicked at") :]
            message = shorten(message.strip().replace("\n", " ", 1), 1000)
            return Crash(message, is_overflow=bool(_OVERFLOW.search(message)))
        if finished.signal and "has overflowed its stack" in finished.stderr:
            return Crash("overflowed a stack of 256 MB")
        return None

    def has_truncated(self) -> bool:
        return (self.folder / "truncated").exists()  # driver/support/casts.rs makes this file.

    def lines_not_run(self) -> list[int] | None:
        profiles = sorted(f"./{path.name}" for path in self.folder.glob("*.profraw"))
        try:
            counts = profiles and line_counts(
                self.driver.toolchain, self.folder, profiles, "libsolution.so", "solution.rs"
            )
        except (ToolMissing, Unavailable):
            return None
        if not counts:
            return None
        own = set(range(1, self.source.count("\n") + 2)) - provided_lines(self.problem, self.source)
        return [line for line, count in counts.items() if not count and line in own]


def compile_crate(
    driver: Driver,
    problem: Problem,
    source: str,
    folder: Path,
    edition: str | None,
    flags: Sequence[str],
) -> Finished:
    """Try each edition in turn. If none compiles, the complaints are those of the newest."""
    for name, text in _crate_files(problem, source).items():
        (folder / name).write_text(text, encoding="utf-8")

    def rustc(edition: str) -> Finished:
        library = ["solution.rs", "--crate-type=cdylib", "-Ccodegen-units=1", *FLAGS, *flags]
        support = f"--extern=judge_support={driver.support_library}"
        arguments = [*library, f"--edition={edition}", support]
        return driver.toolchain.run("rustc", arguments, scratch=folder, readable=[driver.folder])

    newest, *older = [edition] if edition else _EDITIONS
    first = rustc(newest)
    if first.succeeded or first.limit:
        return first
    return next((retry for retry in map(rustc, older) if retry.succeeded), first)


def _with_note_on_crates(built: Finished) -> Finished:
    """rustc would have a person run `cargo add`, which does not help."""
    if not (named := set(_MISSING_CRATE.findall(built.stderr)) & set(_LEETCODES_CRATES)):
        return built
    note = (
        f"This judge has no crates, only the standard library, although LeetCode has "
        f"{' and '.join(f'`{name}`' for name in sorted(named))}."
    )
    return replace(built, stderr=f"{note}\n{built.stderr}")


def _crate_files(problem: Problem, source: str) -> dict[str, str]:
    """The solution's crate: its source, what LeetCode would add, and the calls into it."""
    interface = interface_of(problem)
    calls = render(
        "languages/rust/templates/calls.rs.j2",
        interface=interface,
        names=[interface.type_name, *types.node_types(interface)],
        rust_type=types.rust_type,
        first_tree=types.first_tree,
        variable=types.variable,
        passed=types.passed,
        string_literal=string_literal,
    )
    crate = render(
        "languages/rust/templates/crate.rs.j2",
        source=source,
        definitions=missing_definitions(problem, source),
    )
    return {"solution.rs": crate, "judge_calls.rs": calls}


def _variants(source: str, build: Build) -> list[str]:
    """The texts to compile, of which the first that compiles is used."""
    if build == "plain":
        return [source]
    if build == "widened":
        return [_widened(source)]
    # Not every cast can be watched, and rustc's complaints have to be about the real source.
    return list(dict.fromkeys([_with_watched_casts(source), source]))


def _widened(source: str) -> str:
    edits = (
        Edit(node.start_byte, node.end_byte, syntax.text(node)[:-2] + "64")
        for node in syntax.walk(grammar.parse(source))
        if not node.child_count and _NARROW.fullmatch(syntax.text(node))
    )
    return apply_edits(source, edits)


def _with_watched_casts(source: str) -> str:
    edits, skipped_to = [], 0
    for node in syntax.walk(grammar.parse(source)):
        if node.type in ("const_item", "static_item"):
            skipped_to = max(skipped_to, node.end_byte)
        elif node.type == "type_cast_expression" and node.start_byte >= skipped_to:
            *_, keyword, target = node.children
            if syntax.text(target) == "i32" and keyword.type == "as":
                edits.append(Edit(node.start_byte, node.start_byte, "judge_support::as_i32("))
                edits.append(Edit(keyword.start_byte, node.end_byte, ")"))
    return apply_edits(source, edits)
