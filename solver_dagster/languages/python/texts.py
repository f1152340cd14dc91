"""What the product writes in Python."""

from collections.abc import Sequence

from solver_dagster.core.templates import render
from solver_dagster.languages.base.parts import MODULES, SUPPORT, Texts
from solver_dagster.languages.language import Instructions
from solver_dagster.languages.python import interface as python
from solver_dagster.languages.python.interpreter import RUNTIME
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.problem import Problem, interface_of

_TEMPLATES = "languages/python/templates"


class PythonTexts(Texts):
    manifest = "pyproject.toml"
    ignored = "__pycache__/\n.ruff_cache/\n.coverage\n"
    practice_source = "solution.py"
    gap = "\n\n"
    instructions = Instructions(
        opening="You solve programming problems in Python 3.11, with the standard library only.",
        contract=render(f"{_TEMPLATES}/contract.jinja").rstrip(),
        on_overflow="Python's do not, but a float loses digits: keep whole numbers as `int`",
    )

    def derived_stub(self, interface: Interface) -> str:
        return python.stub(interface, python.derived_methods(interface), "...").rstrip()

    def starting_snippet(self, problem: Problem) -> str:
        methods = python.named_methods(problem)
        return python.stub(interface_of(problem), methods, "raise NotImplementedError")

    def opening(self, problem: Problem) -> str:
        return f"from {SUPPORT}.leetcode import *"

    def tests(self, problem: Problem, checks: Sequence[str]) -> str:
        arguments = [f"{name}={it!r}" for name, it in python.caller_arguments(problem).items()]
        return render(
            f"{_TEMPLATES}/tests.py.jinja",
            arguments=[interface_of(problem).type_name, *arguments],
            checks=checks,
        )

    def support_files(self) -> dict[str, str]:
        paths = (f"{SUPPORT}/{name}.py" for name in ("__init__", "leetcode", "calls", "checks"))
        return {path: (RUNTIME / path).read_text() for path in paths}

    def repository_files(self) -> dict[str, str]:
        return self._files_for(f"{MODULES}/*.py")

    def project_files(self) -> dict[str, str]:
        return self._files_for(self.practice_source)

    def literal(self, text: str) -> str:
        return repr(text) if '"' in text else super().literal(text)

    def _files_for(self, pattern: str) -> dict[str, str]:
        return {
            self.manifest: render(f"{_TEMPLATES}/pyproject.toml.jinja"),
            "test_solutions.py": render(f"{_TEMPLATES}/test_solutions.py.jinja", pattern=pattern),
        }
