"""What the product writes in Java. The tests need a JDK and make, and no library."""

from collections.abc import Sequence
from pathlib import Path

from solver_dagster.core.templates import render
from solver_dagster.languages.base.parts import MODULES, SUPPORT, Texts
from solver_dagster.languages.java import stub
from solver_dagster.languages.java.compiler import FILE, IMPORTS
from solver_dagster.languages.java.jdk import OLDEST_JAVA, SOURCES
from solver_dagster.languages.language import Instructions
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.problem import Problem, interface_of

LINT_RULES = Path(__file__).with_name("templates") / "checkstyle.xml"
STYLE = "BasedOnStyle: Google\nColumnLimit: 100\n"

_CONTRACT = """\
- It is what one pastes into LeetCode: the stub's class, with exactly the stub's signatures.
- `ListNode` and `TreeNode` exist, and `java.util.*` is imported. Import whatever else it uses.
- It has no tests, `main`, `package` or prints, and no code that valid inputs never run.
- It touches no file, network, process, thread or environment variable, and uses no reflection.
  That would be rejected with no second chance."""


class JavaTexts(Texts):
    manifest = "Makefile"
    ignored = "/build/\n"
    practice_source = FILE
    instructions = Instructions(
        opening=f"You solve programming problems in Java {OLDEST_JAVA}, with the standard library "
        "only.",
        contract=_CONTRACT,
        on_overflow="an `int` wraps silently; widen to `long` before you multiply or add up",
    )

    def derived_stub(self, interface: Interface) -> str:
        return stub.class_text(interface, stub.derived_signatures(interface)).strip()

    def starting_snippet(self, problem: Problem) -> str:
        body = 'throw new UnsupportedOperationException("not solved yet");'
        return stub.class_text(interface_of(problem), stub.signatures(problem), body)

    def opening(self, problem: Problem) -> str:
        return "\n".join(IMPORTS)

    def tests(self, problem: Problem, checks: Sequence[str]) -> str:
        return stub.calls_text(problem, checks=list(checks))

    def support_files(self) -> dict[str, str]:
        paths = sorted((SOURCES / SUPPORT).glob("*.java"))
        return {f"{SUPPORT}/{path.name}": path.read_text(encoding="utf-8") for path in paths}

    def repository_files(self) -> dict[str, str]:
        return {
            self.manifest: _makefile(f"$(wildcard {MODULES}/*.java)"),
            ".clang-format": STYLE,
            LINT_RULES.name: LINT_RULES.read_text(encoding="utf-8"),
        }

    def project_files(self) -> dict[str, str]:
        return {self.manifest: _makefile(FILE)}


def _makefile(sources: str) -> str:
    return render("languages/java/templates/Makefile.j2", sources=sources)
