"""The gates, for a snippet whose tests the product writes."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from solver_dagster.core.config.checks import QualitySettings
from solver_dagster.core.sandbox import Limits
from solver_dagster.languages.base.code import BaseCode
from solver_dagster.languages.base.lines import original_lines
from solver_dagster.languages.base.module import checks
from solver_dagster.languages.base.parts import Texts, Tools
from solver_dagster.languages.coverage import Coverage
from solver_dagster.languages.driver import Compiler
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.language import Gates, Tested, Tidied
from solver_dagster.languages.published_tests import PublishedTests
from solver_dagster.problems.problem import Problem

_WALL_PER_CPU_SECOND = 6
_UNREACHED = "No test reaches these lines, so write the solution without them"


class BaseGates(Gates):
    lint_gate = "lint"

    def __init__(
        self,
        name: str,
        code: BaseCode,
        texts: Texts,
        tools: Tools,
        compiler: Compiler,
        quality: QualitySettings,
    ) -> None:
        self._code, self._layout, self._texts, self._tools = code, code.layout, texts, tools
        self._test_seconds = quality.test_seconds
        self.compiler, self.instructions = compiler, texts.instructions
        self.rules = {"Language": {"name": name}}

    def forbidden(self, problem: Problem, source: str) -> list[str]:
        return self._code.forbidden(source)

    def cleaned(self, problem: Problem, source: str) -> str:
        return self._code.cleaned(problem, self._layout.snippet(source))

    def broken_terms(self, problem: Problem, source: str) -> list[str]:
        return self._code.broken_terms(problem, source)

    def written_tests(self, problem: Problem, tests: PublishedTests) -> str:
        return self._texts.tests(problem, checks(problem, tests, self._texts.literal))

    def tidy(self, problem: Problem, source: str, written_tests: str) -> Tidied:
        tools, texts = self._tools, self._texts
        snippet, complaint = tools.format(self._layout.snippet(source))
        snippet = self._layout.snippet(snippet)  # The formatter may have made a comment a marker.
        module = self._layout.module(texts.opening(problem), snippet, written_tests, texts.gap)
        return Tidied(
            module,
            format=_gate("format", tools.formatter, complaint),
            lint=_gate(self.lint_gate, tools.linter, tools.lint(module)),
        )

    def snippet(self, problem: Problem, module: str) -> tuple[str, Gate]:
        """This gate is reached only after the judge, which compiles the snippet and no more."""
        proof = Gate.passed("snippet", "the judge compiled it with LeetCode's definitions")
        return self._layout.snippet(module), proof

    def build_tests(self, module: str, folder: Path) -> str | None:
        return self._tools.build_tests(module, folder)

    def run_tests(self, problem: Problem, module: str, folder: Path) -> Tested:
        """Exit status 0 is not enough: every test has to report back."""
        seconds = self._test_seconds
        limits = Limits(cpu_seconds=seconds, wall_seconds=seconds * _WALL_PER_CPU_SECOND)
        finished = self._tools.run_tests(folder, limits)
        if not finished.succeeded:
            output = f"{finished.stdout.strip()}\n{finished.stderr.strip()}"
            return Tested(Gate.failed("tests", f"The tests {finished.ending}.\n{output}"))
        names = [test.name for test in self._layout.tests(module)]
        passed = re.findall(r"(?m)^ok (\w+)$", finished.stdout)
        if unfinished := [name for name in names if name not in passed]:
            detail = f"These tests did not run to their end: {', '.join(unfinished)}"
            return Tested(Gate.failed("tests", detail))
        if not names:
            return Tested(Gate.failed("tests", "No example is small enough to be a test."))
        lines = self._layout.blanked(module).split("\n")
        own = {number for number, line in enumerate(lines, start=1) if line.strip()}
        hits = {at: count for at, count in self._tools.line_counts(folder).items() if at in own}
        return Tested(
            Gate.passed("tests", f"{len(names)} passed"), Coverage("solution", hits, _UNREACHED)
        )

    def at_original_lines(self, diagnostics: str, shown: str, original: str) -> str:
        """Columns are dropped, since the formatter has moved them too."""
        origins = original_lines(self._layout.blanked(shown), self._layout.blanked(original))

        def renumbered(place: re.Match[str]) -> str:
            lines = re.sub(r"\d+", lambda it: str(origins.get(int(it[0]), it[0])), place[2])
            return place[1] + lines

        file = re.escape(self._texts.practice_source)
        before = rf"\b{file}:|^(?:contract: )?[Ll]ine |^ +(?=\d+ \|)|{_UNREACHED}: "
        return re.sub(rf"(?m)({before})(\d+(?:(?:-|, )\d+)*)(?::\d+)?", renumbered, diagnostics)

    def inputs_of_tests(
        self, problem: Problem, source: str, names: Collection[str]
    ) -> dict[str, list[list[Any]]]:
        return {test.name: [test.args] for test in self._layout.tests(source) if test.name in names}


def _gate(name: str, tool: str, complaint: str | None) -> Gate:
    return Gate.passed(name, tool) if complaint is None else Gate.failed(name, complaint)
