"""The builds of one solution. Most need only the first."""

import re
from contextlib import ExitStack
from functools import cached_property

from solver_dagster.core.errors import ToolMissing, Unavailable
from solver_dagster.core.sandbox import Finished, temporary_scratch
from solver_dagster.judge.building import Driver
from solver_dagster.judge.execution import Program
from solver_dagster.judge.prelude import provided_items
from solver_dagster.judge.shapes import interface_of, node_types
from solver_dagster.languages.rust import syntax
from solver_dagster.languages.rust.items import Edit, apply_edits
from solver_dagster.languages.rust.profiles import line_counts
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.problem import Problem

_CHECKS = "-Coverflow-checks=on"
_COUNTERS = "-Cinstrument-coverage"
_NARROW = re.compile(r"(?:\d\w*)?i32")


class Builds(ExitStack):
    """Where no check fires, the build with overflow checks does just what LeetCode's would."""

    checked: Program

    def __init__(self, driver: Driver, problem: Problem, source: str, edition: str | None) -> None:
        super().__init__()
        self.problem, self.source = problem, source
        self._driver, self._edition = driver, edition

    def compile(self, *, counting_lines: bool) -> Finished:
        flags = [_CHECKS, _COUNTERS] if counting_lines else [_CHECKS]
        # Not every cast can be watched, and rustc's complaints have to be about the real source.
        for source in dict.fromkeys([_with_watched_casts(self.source), self.source]):
            self.checked, built = self._build(self.problem, source, flags)
            if built.succeeded or built.limit:
                return built
        if counting_lines and "profiler_builtins" in built.stderr:
            return self.compile(counting_lines=False)  # This Rust cannot count lines.
        return built

    @property
    def has_truncated(self) -> bool:
        """Whether an `as i32` has lost bits in a run of the checked build."""
        return (self.checked.scratch / "truncated").exists()

    @cached_property
    def plain(self) -> Program:
        """As LeetCode builds it."""
        program, built = self._build(self.problem, self.source, [])
        if not built.succeeded:
            raise Unavailable(f"The solution compiled once, and then rustc {built.ending}")
        return program

    @cached_property
    def widened(self) -> Program | None:
        """With every `i32` made an `i64`, if it then compiles."""
        interface = interface_of(self.problem)
        if node_types(interface):
            return None
        wide = re.sub('"kind":"i32"', '"kind":"i64"', interface.model_dump_json())
        problem = self.problem.model_copy(update={"interface": Interface.model_validate_json(wide)})
        edits = (
            Edit(node.start_byte, node.end_byte, syntax.text(node)[:-2] + "64")
            for node in syntax.walk(syntax.parse(self.source))
            if not node.child_count and _NARROW.fullmatch(syntax.text(node))
        )
        program, built = self._build(problem, apply_edits(self.source, edits), [_CHECKS])
        return program if built.succeeded else None

    def lines_not_run(self) -> list[int] | None:
        """By the checked build so far. None where that cannot be told."""
        folder, toolchain = self.checked.scratch, self._driver.toolchain
        profiles = sorted(f"./{path.name}" for path in folder.glob("*.profraw"))
        try:
            counts = profiles and line_counts(
                toolchain, folder, profiles, "libsolution.so", "solution.rs"
            )
        except (ToolMissing, Unavailable):
            return None
        if not counts:
            return None
        provided = {
            line for item in provided_items(self.problem, self.source) for line in item.lines
        }
        own = set(range(1, self.source.count("\n") + 2)) - provided
        return [line for line, count in counts.items() if not count and line in own]

    def _build(self, problem: Problem, source: str, flags: list[str]) -> tuple[Program, Finished]:
        scratch = self.enter_context(temporary_scratch())
        built = self._driver.compile(problem, source, scratch, self._edition, flags)
        return Program(self._driver, scratch), built


def _with_watched_casts(source: str) -> str:
    edits, skipped_to = [], 0
    for node in syntax.walk(syntax.parse(source)):
        if node.type in ("const_item", "static_item"):
            skipped_to = max(skipped_to, node.end_byte)
        elif node.type == "type_cast_expression" and node.start_byte >= skipped_to:
            *_, keyword, target = node.children
            if syntax.text(target) == "i32" and keyword.type == "as":
                edits.append(Edit(node.start_byte, node.start_byte, "judge_support::as_i32("))
                edits.append(Edit(keyword.start_byte, node.end_byte, ")"))
    return apply_edits(source, edits)
