"""The builds of one solution, each compiled when it is first needed. Most need only `checked`."""

from contextlib import ExitStack
from functools import cached_property

from solver_dagster.core.errors import Unavailable
from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.languages.driver import Build, CompileError, Compiler, Program
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.problem import Problem, interface_of


class Builds(ExitStack):
    """Where no check fires, the build with overflow checks does just what LeetCode's would."""

    def __init__(
        self, compiler: Compiler, problem: Problem, source: str, *, counting_lines: bool
    ) -> None:
        super().__init__()
        self.problem, self.source = problem, source
        self._compiler, self._counting_lines = compiler, counting_lines

    @cached_property
    def checked(self) -> Program:
        """Raises `CompileError` if the solution does not compile."""
        return self._compile(self.problem, "counting" if self._counting_lines else "checked")

    @cached_property
    def plain(self) -> Program:
        try:
            return self._compile(self.problem, "plain")
        except CompileError as error:
            raise Unavailable(
                f"The solution compiled once, and then {error.ending}. Try again"
            ) from None

    @cached_property
    def widened(self) -> Program | None:
        """None if it does not compile, or uses LeetCode's nodes, whose values stay 32 bits wide."""
        interface = interface_of(self.problem)
        if interface.kinds & {"list", "tree", "node"}:
            return None
        wide = interface.model_dump_json().replace('"kind":"i32"', '"kind":"i64"')
        problem = self.problem.model_copy(update={"interface": Interface.model_validate_json(wide)})
        try:
            return self._compile(problem, "widened")
        except CompileError:
            return None

    def _compile(self, problem: Problem, build: Build) -> Program:
        folder = self.enter_context(temporary_scratch())
        return self._compiler.compile(problem, self.source, folder, build)
