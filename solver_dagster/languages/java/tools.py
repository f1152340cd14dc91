"""Java's formatter, linter and tests."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import Finished, Limits, Sandbox, temporary_scratch
from solver_dagster.languages import clang_format, counting
from solver_dagster.languages.base.parts import Tools
from solver_dagster.languages.java import compiler
from solver_dagster.languages.java.compiler import FILE
from solver_dagster.languages.java.jdk import Jdk
from solver_dagster.languages.java.texts import LINT_RULES, STYLE
from solver_dagster.languages.system_tool import SystemTool

_CHECKSTYLE = SystemTool("checkstyle", debian="checkstyle", fedora="checkstyle")
_MODULE = "module"


@dataclass
class JavaTools(Tools):
    sandbox: Sandbox
    formatter = "clang-format, in Google's style"
    linter = "Checkstyle"

    def find(self) -> str:
        jdk = Jdk.find(self.sandbox)
        for tool in (clang_format.TOOL, _CHECKSTYLE):
            tool.path()
        return f"JDK {jdk.version}, with clang-format and Checkstyle"

    def format(self, snippet: str) -> tuple[str, str | None]:
        return clang_format.formatted(self.sandbox, snippet, FILE, STYLE)

    def lint(self, module: str) -> str | None:
        with temporary_scratch() as scratch:
            (scratch / FILE).write_text(module, encoding="utf-8")
            shutil.copy(LINT_RULES, scratch)
            arguments = ["-c", LINT_RULES.name, FILE]
            done = Jdk.find(self.sandbox).script(_CHECKSTYLE.path(), arguments, scratch)
        if done.succeeded:
            return None
        if faults := re.findall(rf"(?m)^\[ERROR\] .*?({FILE}:.*)$", done.stdout):
            return "\n".join(faults)
        if done.limit or f"Exception was thrown while processing {FILE}" in done.stderr:
            cause = re.findall(r"(?m)^Caused by: (.*)", done.stderr)[-1:] or [f"it {done.ending}"]
            return f"Checkstyle cannot read this ({cause[0]}). Write it with older syntax."
        said = (done.stderr or done.stdout).strip()[-300:]
        raise ToolMissing(f"Checkstyle does not work ({said}). Install it again")

    def build_tests(self, module: str, folder: Path) -> str | None:
        jdk = Jdk.find(self.sandbox)
        (folder / _MODULE).write_text(module, encoding="utf-8")
        if compiler.compile_counted(jdk, module, {}, folder) is not None:
            return None
        built = jdk.javac({FILE: module}, folder)
        return built.stderr.strip() or "Its lines cannot be counted. Write it more plainly."

    def run_tests(self, folder: Path, limits: Limits) -> Finished:
        return Jdk.find(self.sandbox).java(["-Xmx768m", "judge.Counters"], folder, limits)

    def line_counts(self, folder: Path) -> Mapping[int, int]:
        """By the judge's counters. JaCoCo reads only the class files of JDKs older than itself."""
        _, lines = compiler.with_counters((folder / _MODULE).read_text(encoding="utf-8"))
        missed = set(counting.lines_not_run(folder, lines))
        return {line: int(line not in missed) for line in lines}
