"""clang-format, Cppcheck, the tests and gcov.

clang-tidy would take 12 s for each attempt, since it goes through every header of the prelude.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.core.errors import ToolMissing, Unavailable
from solver_dagster.core.sandbox import Finished, Limits, Sandbox, temporary_scratch
from solver_dagster.languages import clang_format
from solver_dagster.languages.base.module import ModuleLayout
from solver_dagster.languages.cpp.code import SOURCE, CppCode
from solver_dagster.languages.cpp.compiler import errors_in
from solver_dagster.languages.cpp.texts import STYLE
from solver_dagster.languages.cpp.toolchain import Toolchain
from solver_dagster.languages.system_tool import SystemTool

_CPPCHECK = SystemTool("cppcheck", debian="cppcheck", fedora="cppcheck")
_LINT_RULES = (
    *("--quiet", "--std=c++20", "--enable=style"),
    "--template={file}:{line}: {severity}: {message} [{id}]",
    # The compiler has the last word on syntax, and knows more of it.
    *(f"--suppress={name}" for name in ("syntaxError", "internalAstError", "unknownMacro")),
)
# Its errors and unused code count. Its warnings are guesses, and stop 1 right solution in 20.
_COMPLAINT = re.compile(
    r"(?m)^\S+ (?:error: .*|.*\[(?:unusedVariable|unusedPrivateFunction|unreachableCode)\])$"
)
# g++ optimises lines away before it counts them. The macros keep the precompiled prelude valid.
_UNOPTIMISED = ("-O0", "-D__OPTIMIZE__", "-U__NO_INLINE__")


@dataclass(frozen=True)
class CppTools:
    sandbox: Sandbox
    formatter = "clang-format"
    linter = "Cppcheck"

    def find(self) -> str:
        toolchain = Toolchain.find(self.sandbox)
        clang_format.TOOL.path()
        _CPPCHECK.path()
        if not Path(gcov := toolchain.gcov[0]).exists():
            raise ToolMissing(
                f"{toolchain.version} lacks {gcov}, which measures coverage. It comes with g++, "
                "and for clang with the package `llvm` of the same version"
            )
        return f"{toolchain.version}, with clang-format, Cppcheck and gcov"

    def format(self, snippet: str) -> tuple[str, str | None]:
        return clang_format.formatted(self.sandbox, snippet, SOURCE, STYLE)

    def lint(self, module: str) -> str | None:
        with temporary_scratch() as folder:
            snippet = ModuleLayout(CppCode.line_comment).blanked(module)
            (folder / SOURCE).write_text(f"using namespace std; {snippet}", encoding="utf-8")
            linted = _CPPCHECK.run(self.sandbox, [*_LINT_RULES, SOURCE], folder)
        if not linted.succeeded:
            return f"Cppcheck {linted.ending}. {linted.stdout}"
        return "\n".join(_COMPLAINT.findall(linted.stderr)) or None

    def build_tests(self, module: str, folder: Path) -> str | None:
        toolchain = Toolchain.find(self.sandbox)
        (folder / SOURCE).write_text(module, encoding="utf-8")
        flags = () if toolchain.is_clang else _UNOPTIMISED
        built = toolchain.compile([SOURCE, "--coverage", *flags], folder)
        if built.succeeded:
            built = toolchain.link(["solution.o", "--coverage"], folder, "values.o")
        return None if built.succeeded else errors_in(built) or f"The compiler {built.ending}."

    def run_tests(self, folder: Path, limits: Limits) -> Finished:
        return Toolchain.find(self.sandbox).run([], folder, limits)

    def line_counts(self, folder: Path) -> Mapping[int, int]:
        toolchain = Toolchain.find(self.sandbox)
        report = toolchain.tool([*toolchain.gcov, "--stdout", "--relative-only", SOURCE], folder)
        own = report.stdout.partition(f"Source:{SOURCE}\n")[2].partition(":Source:")[0]
        if not (report.succeeded and own):
            raise Unavailable(
                f"Coverage could not be measured: gcov {report.ending}. "
                f"{report.stderr.strip()[:500]}. Run `solver doctor` to check the tools",
                reason="coverage_unavailable",
            )
        # A template's lines are listed again for each instance, after their totals.
        counts = reversed(re.findall(r"(?m)^ *(?:(\d+)\*?|#####): *(\d+):", own))
        return {int(line): int(count or 0) for count, line in counts}
