"""What a language adds to the base, besides its `BaseCode` and its `Compiler`."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from solver_dagster.core.sandbox import Finished, Limits
from solver_dagster.languages.language import Instructions
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.problem import Problem

SUPPORT, MODULES = "support", "solutions"


class Texts(ABC):
    """What the product writes in the language. None of it needs a tool.

    A module's text has to work both in a solutions repository and in a practice project.
    """

    manifest: str
    """The build file of a repository and of a practice project. `#` starts its comments."""
    ignored: str
    """The lines of `.gitignore`."""
    practice_source: str
    instructions: Instructions
    gap = "\n"
    """What stands between the parts of a module."""

    @abstractmethod
    def derived_stub(self, interface: Interface) -> str:
        """The stub as LeetCode would write it, for a problem that has only Rust's."""

    @abstractmethod
    def starting_snippet(self, problem: Problem) -> str:
        """A stub that compiles and fails its tests.

        A person runs it outside the sandbox, so take only names and types from LeetCode's stub.
        """

    @abstractmethod
    def opening(self, problem: Problem) -> str:
        """The lines that give a snippet what LeetCode would have defined."""

    @abstractmethod
    def tests(self, problem: Problem, checks: Sequence[str]) -> str:
        """Code that makes these calls, which `module.checks` describes, and fails if one does."""

    @abstractmethod
    def support_files(self) -> dict[str, str]:
        """What the opening and the tests need, by paths that begin with `support/`."""

    @abstractmethod
    def repository_files(self) -> dict[str, str]:
        """The manifest, and whatever else it takes to test every module in `solutions/`."""

    @abstractmethod
    def project_files(self) -> dict[str, str]:
        """The manifest, and whatever else it takes to edit and test `practice_source`."""

    def module_path(self, problem_id: str, suffix: str) -> str:
        """Its name may have underscores in place of the id's hyphens."""
        return f"{MODULES}/{problem_id}{suffix}"

    def literal(self, text: str) -> str:
        """A string literal of printable ASCII, in a form that Python can read too."""
        return json.dumps(text)


class Tools(Protocol):
    """The formatter, the linter and the tests. All of them run in the sandbox."""

    formatter: str
    linter: str

    def find(self) -> str:
        """Say which tools were found, or raise `ToolMissing` with the command that installs one.

        Every day calls this, so it has to be quick.
        """

    def format(self, snippet: str) -> tuple[str, str | None]:
        """The snippet after the automatic fixes, and the formatter's complaint if it has one."""

    def lint(self, module: str) -> str | None:
        """The linter's complaints about the snippet in this module, if it has any."""

    def build_tests(self, module: str, folder: Path) -> str | None:
        """Build the tests in an empty folder. Returns the compiler's complaint, if it has one."""

    def run_tests(self, folder: Path, limits: Limits) -> Finished:
        """Its standard output has the line `ok NAME` for each test that passed."""

    def line_counts(self, folder: Path) -> Mapping[int, int]:
        """How often the tests ran each line of the module that holds code."""
