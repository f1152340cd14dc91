"""Compiling a snippet to byte code, which runs none of it, and running that under the driver."""

import ast
import marshal
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solver_dagster.core.sandbox import GIB, MIB, Finished, Limits, Sandbox, read_result
from solver_dagster.languages.driver import Build, CompileError, Crash, Exit, Program
from solver_dagster.languages.python.effects import imports
from solver_dagster.languages.python.interface import caller_arguments, named_methods
from solver_dagster.languages.python.interpreter import run_python
from solver_dagster.problems.problem import Problem, interface_of

FILE = "solution.py"

_LIBRARY = "sortedcontainers"
_RAISED = 101  # The exit status that the driver gives an exception.
_TIMERS: dict[int | None, Exit] = {
    signal.SIGPROF: Exit.CASE_TIME,
    signal.SIGVTALRM: Exit.TOTAL_TIME,
}
_BRANCHING = (ast.If, ast.For, ast.While, ast.Try, ast.Match, ast.With)


@dataclass(frozen=True)
class PythonCompiler:
    """Python's integers do not overflow, so `checked` is the same as `plain`."""

    sandbox: Sandbox

    def compile(self, problem: Problem, source: str, folder: Path, build: Build) -> Program:
        if build == "widened":
            raise CompileError("Python", "Python has only one width of integers.")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source, FILE)
                blocks = _add_counters(tree) if build == "counting" else []
                code = compile(ast.fix_missing_locations(tree), FILE, "exec", dont_inherit=True)
        except SyntaxError as error:
            quoted = f"\n    {error.text.strip()}" if error.text else ""
            said = f"{FILE}:{error.lineno or 1}: {type(error).__name__}: {error.msg}{quoted}"
            raise CompileError("Python", said) from None
        except (ValueError, RecursionError, MemoryError) as error:
            raise CompileError("Python", f"Python cannot compile it: {error!r}") from None
        if faults := [*_missing_libraries(tree), *_missing_names(problem, tree)]:
            raise CompileError("Python", "\n".join(faults))
        program = code, interface_of(problem).type_name, caller_arguments(problem), len(blocks)
        (folder / "program").write_bytes(marshal.dumps(program))
        return _Script(self.sandbox, folder, blocks)


@dataclass(frozen=True)
class _Script:
    sandbox: Sandbox
    folder: Path
    blocks: list[list[int]]

    def run(self, arguments: Sequence[str], limits: Limits) -> Finished:
        command = ["-P", "-c", "from support.driver import main; main()", *arguments]
        deep = replace(limits, stack_bytes=GIB)
        finished = run_python(self.sandbox, command, self.folder, deep, _LIBRARY)
        if status := _TIMERS.get(finished.signal):
            return replace(finished, exit_code=status, signal=None)
        return finished

    def crash(self, finished: Finished) -> Crash | None:
        return Crash(finished.stderr) if finished.exit_code == _RAISED else None

    def has_truncated(self) -> bool:
        return False

    def lines_not_run(self) -> list[int] | None:
        if not self.blocks:
            return None
        reached = set(read_result(self.folder, "reached", MIB).decode(errors="replace").split())
        run = {line for at, lines in enumerate(self.blocks) if str(at) in reached for line in lines}
        return sorted({line for lines in self.blocks for line in lines} - run)


def _add_counters(tree: ast.Module) -> list[list[int]]:
    """Mark each run of statements that has no branch in it, and return the lines of each.

    An `if` with no `else` gets one, so that the path of a case shows when it was not taken.
    """
    blocks = list[list[int]]()

    def counter(place: ast.AST) -> ast.stmt:
        [statement] = ast.parse(f"_judge_hits[{len(blocks)}] = 1").body
        blocks.append([])
        for node in ast.walk(statement):
            ast.copy_location(node, place)
        return statement

    for node in list(ast.walk(tree)):
        for field in () if isinstance(node, ast.Module | ast.ClassDef) else ("body", "orelse"):
            body, marked = getattr(node, field, None), list[ast.stmt]()
            if not isinstance(body, list):
                continue
            for before, statement in zip([None, *body], body, strict=False):
                if before is None or isinstance(before, _BRANCHING):
                    marked.append(counter(statement))
                marked.append(statement)
                blocks[-1].append(statement.lineno)
            setattr(node, field, marked or ([counter(node)] if isinstance(node, ast.If) else []))
    return blocks


def _missing_libraries(tree: ast.Module) -> Iterator[str]:
    for line, module, _ in imports(tree):
        if module.partition(".")[0] not in (*sys.stdlib_module_names, _LIBRARY):
            yield (
                f"{FILE}:{line}: the judge has no `{module}`, though LeetCode may. It has the "
                f"standard library and {_LIBRARY}."
            )


def _missing_names(problem: Problem, tree: ast.Module) -> Iterator[str]:
    owner = interface_of(problem).type_name
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.name == owner]
    if not classes:
        yield f"{FILE}:1: there is no `class {owner}`"
    elif not classes[-1].bases:
        defined = {getattr(node, "name", getattr(node, "id", "")) for node in ast.walk(classes[-1])}
        for name in sorted(named_methods(problem).keys() - defined - {"__init__"}):
            yield f"{FILE}:{classes[-1].lineno}: `class {owner}` has no method `{name}`"
