"""What a language supplies to the judge, to a day and to practice.

A *module* is a whole solution as it is published, with its own tests and the product's. A
*snippet* is the part of it that one pastes into LeetCode. Whatever reads source code may raise
`TooSlowToParse`.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from solver_dagster.core.config.checks import SonarSettings
from solver_dagster.core.git.tree import Tree
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.languages.coverage import Coverage
from solver_dagster.languages.driver import Compiler
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.published_tests import PublishedTests
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.problem import Problem
from solver_dagster.problems.values import Largest

Reader = Callable[[str], str | None]
"""Gives the text of a file in the solutions repository by its path, or None if there is none."""


class Language(Protocol):
    name: str
    """In lower case, as on a Markdown code fence."""
    title: str
    suffix: str
    """Of a source file, with its dot."""
    leetcode_slug: str
    """LeetCode's name for the language."""
    source_field: str
    """The field of a model's reply that holds the solution."""
    time_factor: float
    """How many times Rust's time a solution gets on the largest inputs."""
    largest: Largest = MappingProxyType({})
    """Inputs that exceed these are left out."""
    test_command: str
    install_commands: Sequence[str]
    """They install the tools on one of GitHub's runners."""
    sandbox: Sandbox
    code: "Code"
    compiler: Compiler
    """It is bound to no repository, and accepts whatever LeetCode would."""
    repository: "RepositoryFiles"
    project: "ProjectFiles"

    @property
    def sonar(self) -> "Sonar | None": ...

    def stub(self, problem: Problem) -> str:
        """What LeetCode's editor starts with, for a supported problem."""

    def check_tools(self) -> str:
        """Say which tools were found, or raise `ToolMissing` unless every gate can run."""

    def gates(self, read: Reader) -> "Gates":
        """The gates, under the rules of the solutions repository whose files `read` gives."""


class Sonar(Protocol):
    def gate(
        self,
        settings: SonarSettings,
        project: Path,
        module_path: str,
        lcov: str,
        lint_report: str,
        header_lines: int,
    ) -> Gate:
        """Scan `project`, a throwaway copy of the repository with the new module at `module_path`.

        The reports were made before the module got its header of `header_lines` lines. Raises
        `Unavailable` when there is no verdict.
        """

    def status(self, settings: SonarSettings) -> str:
        """The status of the project's quality gate, with no new analysis."""


class Code(Protocol):
    """Reading and cutting source code, which takes no tools."""

    function_keywords: Sequence[str]
    """A person's file that has no function is told that it lacks these."""
    repair_jargon: Sequence[str]
    """Words that show a sentence to be about a repair, such as the linter's name."""

    @property
    def tests_opening(self) -> str:
        """The text with which a module's tests begin."""

    def as_meant(self, sent: str) -> str:
        """A model's source, without Markdown fences and with real line breaks."""

    def has_function(self, source: str) -> bool: ...

    def has_tests(self, source: str) -> bool: ...

    def has_syntax_error(self, source: str) -> bool: ...

    def may_print(self, source: str) -> bool: ...

    def forbidden(self, source: str) -> list[str]:
        """A line for each use of files, the network, processes or the like."""

    def located(self, diagnostics: str, file: Path) -> str:
        """With `file` in place of the name under which the judge compiled the source."""

    def without_echoes(self, source: str, echoes: Echoes) -> str:
        """Without the statement's words in its comments and strings."""

    def without_tests(self, source: str) -> str: ...

    def without_product_tests(self, module: str) -> str: ...

    def without_prelude(self, problem: Problem, source: str) -> str:
        """Without its copies of the types that LeetCode defines."""

    def counterexample_tests(self, module: str) -> str:
        """The source of the product's tests on inputs that earlier attempts failed on."""

    def counterexample_test_names(self, module: str) -> list[str]:
        """The names of those tests, as `Gates.inputs_of_tests` takes them."""


class Instructions(NamedTuple):
    """The language's three parts of the solver's system prompt."""

    opening: str
    contract: str
    on_overflow: str


@dataclass(frozen=True)
class Tidied:
    """A module after the automatic fixes. Both gates' results are for exactly this text."""

    module: str
    format: Gate
    lint: Gate
    lint_report: str = ""
    """For Sonar."""
    compiles: bool = True


@dataclass(frozen=True)
class Tested:
    gate: Gate
    coverage: Coverage | None = None
    failing: tuple[str, ...] = ()
    """The names of the tests that failed, where a model may have written them."""


class Gates(Protocol):
    """The steps of a verification, in the order in which the verifier takes them.

    A step that has a body here is needed only where a model writes a whole module with its tests.
    """

    lint_gate: str
    """The name of the linter's gate."""
    compiler: Compiler
    """It compiles as the repository will."""
    instructions: Instructions
    rules: Mapping[str, Mapping[str, object]]
    """What the repository demands. Stored fingerprints hash this, so its keys must not change."""

    def forbidden(self, problem: Problem, source: str) -> list[str]:
        """As `Code.forbidden`, but without what is harmless once `cleaned` has removed it."""

    def cleaned(self, problem: Problem, source: str) -> str:
        """Without prints, unused code, the product's tests, and what would switch a gate off."""

    def completed(self, problem: Problem, source: str) -> str:
        """With whatever LeetCode would have defined around it."""
        return source

    def unlisted(self, source: str) -> list[str]:
        """A line for each construct that is not forbidden, and yet not known to be harmless."""
        return []

    def broken_terms(self, problem: Problem, source: str) -> list[str]:
        """A line for each way in which the source departs from the stub."""

    def written_tests(self, problem: Problem, tests: PublishedTests) -> str:
        """The source of the product's tests."""

    def tidy(self, problem: Problem, source: str, written_tests: str) -> Tidied:
        """Put these tests in place of any that the product wrote before, then format and lint."""

    def snippet(self, problem: Problem, module: str) -> tuple[str, Gate]:
        """The snippet, and whether it compiles against LeetCode's definitions."""

    def build_tests(self, module: str, folder: Path) -> str | None:
        """Build the tests in an empty folder. Returns the compiler's complaint, if it has one."""

    def run_tests(self, problem: Problem, module: str, folder: Path) -> Tested:
        """Run the tests that were built in `folder`, and measure their coverage if they pass."""

    def at_original_lines(self, diagnostics: str, shown: str, original: str) -> str:
        """What the gates said of `shown`, with the line numbers of the file it was made from."""
        return diagnostics

    def inputs_of_tests(
        self, problem: Problem, source: str, names: Collection[str]
    ) -> dict[str, list[list[Any]]]:
        """For each of these tests that calls the solution, the inputs that it calls it with."""

    def without_named_tests(self, source: str, names: Collection[str]) -> str:
        return source


class RepositoryFiles(Protocol):
    """The language's files in the solutions repository."""

    manifest: str
    """The file whose presence shows that the repository has been set up."""
    package_noun: str | None
    """What has to list each module before the test command finds it, if anything does."""
    line_comment: str

    def in_comment(self, text: str) -> str:
        """One line of text, without what a compiler would act on even in a comment."""
        return text

    def module_path(self, problem_id: str) -> str: ...

    def snippet_path(self, problem_id: str) -> str: ...

    def module_ids(self, tree: Tree) -> set[str]:
        """The ids of the problems that have a module."""

    def missing_files(self, tree: Tree) -> dict[str, str]:
        """The files that a build needs and `tree` lacks, by their paths."""

    def index_edits(self, problem_ids: Sequence[str]) -> dict[str, Callable[[str], str]]:
        """For each file that lists modules, a function that adds those of these problems."""


class ProjectFiles(Protocol):
    """The language's files in a practice project."""

    source: str
    """The path of the file in which a person writes the solution."""
    manifest: str
    ignored: str
    """The lines that `.gitignore` begins with."""

    def files(self, problem: Problem, tests: PublishedTests) -> dict[str, str]:
        """The text of the manifest, the source and whatever they need, by their paths."""

    def named_problem(self, folder: Path) -> str | None:
        """The id of the problem that the manifest in `folder` names."""

    def name_problem(self, folder: Path, problem_id: str) -> None:
        """Add the id to a manifest that names no problem."""
