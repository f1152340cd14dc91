"""A language that is put together from its parts."""

from dataclasses import dataclass
from pathlib import Path

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.languages.base.code import BaseCode
from solver_dagster.languages.base.files import BaseProject, BaseRepository
from solver_dagster.languages.base.gates import BaseGates
from solver_dagster.languages.base.module import ModuleLayout
from solver_dagster.languages.base.parts import Texts, Tools
from solver_dagster.languages.driver import Build, Compiler, Program
from solver_dagster.languages.language import Gates, Language, Reader
from solver_dagster.problems.problem import Problem, interface_of


class BaseLanguage(Language):
    """A subclass sets the names and figures of `Language`, and hands in its four parts."""

    source_field = "source"
    sonar = None

    def __init__(
        self, settings: Settings, code: BaseCode, texts: Texts, tools: Tools, compiler: Compiler
    ) -> None:
        self._texts, self._tools = texts, tools
        self.sandbox = Sandbox(settings.sandbox)
        self.code = code
        self.compiler = _SnippetCompiler(compiler, code.layout)
        self.repository = BaseRepository(texts, code.layout, self.suffix)
        self.project = BaseProject(texts, code.layout)
        self._gates = BaseGates(self.name, code, texts, tools, self.compiler, settings.quality)

    def stub(self, problem: Problem) -> str:
        own = problem.stubs.get(self.leetcode_slug)
        return own or self._texts.derived_stub(interface_of(problem))

    def check_tools(self) -> str:
        self.sandbox.probe()
        return self._tools.find()

    def gates(self, read: Reader) -> Gates:
        return self._gates


@dataclass(frozen=True)
class _SnippetCompiler:
    """Shows a language's compiler the snippet alone."""

    compiler: Compiler
    layout: ModuleLayout

    def compile(self, problem: Problem, source: str, folder: Path, build: Build) -> Program:
        return self.compiler.compile(problem, self.layout.blanked(source), folder, build)
