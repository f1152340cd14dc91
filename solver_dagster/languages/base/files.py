"""The files of a solutions repository and of a practice project."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from solver_dagster.core.config.files import read_text
from solver_dagster.core.errors import BadInput
from solver_dagster.core.git.tree import Tree
from solver_dagster.languages.base.module import ModuleLayout, checks
from solver_dagster.languages.base.parts import MODULES, Texts
from solver_dagster.languages.language import ProjectFiles, RepositoryFiles
from solver_dagster.languages.published_tests import PublishedTests
from solver_dagster.problems.problem import Problem

_NAMING = "# solver problem: "


class BaseRepository(RepositoryFiles):
    """The test command finds the modules by itself, so no file lists them."""

    package_noun = None

    def __init__(self, texts: Texts, layout: ModuleLayout, suffix: str) -> None:
        self._texts, self._suffix = texts, suffix
        self.manifest, self.line_comment = texts.manifest, layout.line_comment

    def in_comment(self, text: str) -> str:
        """Java obeys `\\u` in a comment, C++ a last backslash, and Python an early `coding:`."""
        return re.sub(r"(?<=coding)(?=[:=])", " ", text).replace("\\", "\N{SET MINUS}")

    def module_path(self, problem_id: str) -> str:
        return self._texts.module_path(problem_id, self._suffix)

    def snippet_path(self, problem_id: str) -> str:
        return f"snippets/{problem_id}{self._suffix}"

    def module_ids(self, tree: Tree) -> set[str]:
        ids = (stem.replace("_", "-") for stem in tree.names_in(MODULES, self._suffix))
        return {name for name in ids if self.module_path(name) in tree}

    def missing_files(self, tree: Tree) -> dict[str, str]:
        texts = self._texts
        files = texts.repository_files() | texts.support_files() | {".gitignore": texts.ignored}
        return {path: text for path, text in files.items() if path not in tree}

    def index_edits(self, problem_ids: Sequence[str]) -> dict[str, Callable[[str], str]]:
        return {}


class BaseProject(ProjectFiles):
    def __init__(self, texts: Texts, layout: ModuleLayout) -> None:
        self._texts, self._layout = texts, layout
        self.source, self.manifest = texts.practice_source, texts.manifest
        self.ignored = texts.ignored

    def files(self, problem: Problem, tests: PublishedTests) -> dict[str, str]:
        texts = self._texts
        written = texts.tests(problem, checks(problem, tests, texts.literal))
        snippet = texts.starting_snippet(problem)
        files = texts.project_files() | texts.support_files()
        files[self.manifest] = f"{_NAMING}{problem.id}\n\n{files[self.manifest]}"
        source = self._layout.module(texts.opening(problem), snippet, written, texts.gap)
        return files | {self.source: source}

    def named_problem(self, folder: Path) -> str | None:
        """Two languages may have manifests of one name, so the source has to be there too."""
        with suppress(BadInput):
            named = re.search(rf"(?m)^{_NAMING}(\S+)", read_text(folder / self.manifest))
            return named[1] if named and (folder / self.source).exists() else None
        return None

    def name_problem(self, folder: Path, problem_id: str) -> None:
        path = folder / self.manifest
        if _NAMING.encode() not in path.read_bytes():
            with path.open("a", encoding="utf-8") as file:
                file.write(f"\n{_NAMING}{problem_id}\n")
