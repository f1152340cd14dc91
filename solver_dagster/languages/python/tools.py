"""Ruff, unittest and coverage.py."""

import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from solver_dagster.core.errors import ToolMissing, Unavailable
from solver_dagster.core.sandbox import (
    GIB,
    MIB,
    Finished,
    Limits,
    Sandbox,
    read_result,
    temporary_scratch,
)
from solver_dagster.languages.base.module import ModuleLayout
from solver_dagster.languages.coverage import Coverage
from solver_dagster.languages.python.compiler import FILE
from solver_dagster.languages.python.effects import prelude
from solver_dagster.languages.python.interpreter import REINSTALL, folder_of, run_python
from solver_dagster.languages.python.texts import PythonTexts

# No comment of a solution's can take a line out of the count.
_COVERAGE_SETTINGS = f"[run]\ninclude = {FILE}\n[report]\nexclude_lines =\n"
_PASSED = re.compile(r"^test_solution__(\w+) .* \.\.\. ok$", re.MULTILINE)


@dataclass
class PythonTools:
    sandbox: Sandbox
    texts: PythonTexts
    layout: ModuleLayout
    formatter: str = "Ruff"
    linter: str = "Ruff"

    def find(self) -> str:
        _ruff(), folder_of("coverage"), folder_of("sortedcontainers")
        python = sys.version.split()[0]
        return f"{python}, with Ruff {version('ruff')} and coverage.py {version('coverage')}"

    def format(self, snippet: str) -> tuple[str, str | None]:
        fixed = self._check(snippet, "--fix-only")
        formatted = self._ruff(fixed.stdout if fixed.succeeded else snippet, "format")
        return (formatted.stdout, None) if formatted.succeeded else (snippet, formatted.stderr)

    def lint(self, module: str) -> str | None:
        checked = self._check(self.layout.blanked(module), "--output-format=concise")
        if checked.succeeded:
            return None
        return checked.stdout + checked.stderr or f"Ruff {checked.ending}."

    def build_tests(self, module: str, folder: Path) -> str | None:
        files = self.texts.project_files() | self.texts.support_files()
        for path, text in (files | {FILE: module, ".coveragerc": _COVERAGE_SETTINGS}).items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
        return None

    def run_tests(self, folder: Path, limits: Limits) -> Finished:
        limits = replace(limits, stack_bytes=GIB)
        finished = self._coverage(folder, limits, "run", "-m", "unittest", "--verbose")
        passed = "".join(f"ok {name}\n" for name in _PASSED.findall(finished.stderr))
        return replace(finished, stdout=passed) if finished.succeeded else finished

    def line_counts(self, folder: Path) -> Mapping[int, int]:
        if not (report := self._coverage(folder, Limits(), "lcov")).succeeded:
            raise Unavailable(f"coverage.py {report.ending}: {report.stdout}{report.stderr}")
        return Coverage.from_lcov(FILE, read_result(folder, "coverage.lcov", MIB).decode()).hits

    def _coverage(self, folder: Path, limits: Limits, *arguments: str) -> Finished:
        return run_python(self.sandbox, ["-m", "coverage", *arguments], folder, limits, "coverage")

    def _check(self, source: str, option: str) -> Finished:
        """LeetCode's names count as built in, so that any other undefined name is found."""
        known = f"--config=builtins={json.dumps([*prelude(), 'ListNode', 'TreeNode'])}"
        return self._ruff(source, "check", option, known, "--ignore-noqa", "--quiet")

    def _ruff(self, source: str, *arguments: str) -> Finished:
        with temporary_scratch() as folder:
            manifest = self.texts.manifest
            (folder / manifest).write_text(self.texts.project_files()[manifest])
            return self.sandbox.run(
                [_ruff(), *arguments, "--no-cache", f"--stdin-filename={FILE}"],
                scratch=folder,
                limits=Limits(),
                readable=[_ruff()],
                stdin=source.encode(),
                env={"RAYON_NUM_THREADS": "1"},
            )


def _ruff() -> Path:
    try:
        from ruff import find_ruff_bin  # type: ignore[import-untyped]

        return Path(find_ruff_bin()).resolve()
    except (ImportError, FileNotFoundError):
        raise ToolMissing(f"Ruff is not installed. {REINSTALL}") from None
