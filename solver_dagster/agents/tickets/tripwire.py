"""Making tests fail at their last line. If the checks still pass, the tests do not get there."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from solver_dagster.agents.tickets.roles import FAILING_SCRIPT, SCRIPT_SUFFIXES

_JAVASCRIPT = (
    r"""\s*(?:await )?(?:test|it)\(\s*(?P<quote>['"`])(?P<name>.*?)(?P=quote).*(?:=>|\))\s*\{""",
    "throw new Error();",
)
# By a file's suffix: the line that opens a test, and a statement that fails it.
_WITH_BRACES = {
    ".rs": (r"\s*(?:async )?fn (?P<name>\w+)\(\).*\{", "panic!();"),
    ".go": (r"func (?P<name>Test\w+)\(.*\{", "panic(0)"),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx"), _JAVASCRIPT),
}


@dataclass(frozen=True)
class _Test:
    name: str
    lines: range
    failing_line: str


def with_tripwires(path: str, source: str, new_lines: Collection[int], output: str) -> str | None:
    """None where there is no sure place for one.

    They go into the tests that have `new_lines` and that a failure's `output` names, if any do.
    """
    suffix, lines = posixpath.splitext(path)[1], source.split("\n")
    tests = list(
        _python_tests(source, lines) if suffix == ".py" else _tests_in_braces(suffix, lines)
    )
    if not tests:
        is_script = suffix in SCRIPT_SUFFIXES or source.startswith("#!")
        runs_to_its_end = is_script and not re.search(r"(?i)exit|exec ", source)
        return f"{source}\n{FAILING_SCRIPT}" if runs_to_its_end else None
    tests = [test for test in tests if any(at in test.lines for at in new_lines)] or tests
    tests = [test for test in tests if test.name in output] or tests
    for test in sorted(tests, key=lambda test: test.lines.stop, reverse=True):
        may_end_early = any(re.search(r"\breturn\b", lines[at]) for at in test.lines)
        lines.insert(test.lines.start if may_end_early else test.lines.stop, test.failing_line)
    return "\n".join(lines)


def _python_tests(source: str, lines: list[str]) -> Iterator[_Test]:
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(source.removeprefix("\ufeff"))):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.end_lineno:
                first = node.body[0]
                indentation = lines[first.lineno - 1][: first.col_offset]
                if node.name.startswith("test") and indentation.isspace():
                    body = range(first.lineno - 1, node.end_lineno)
                    yield _Test(node.name, body, f"{indentation}raise AssertionError")


def _tests_in_braces(suffix: str, lines: list[str]) -> Iterator[_Test]:
    if suffix not in _WITH_BRACES:
        return
    opening, statement = _WITH_BRACES[suffix]
    for start, line in enumerate(lines):
        if not (found := re.fullmatch(opening, line.rstrip())):
            continue
        above = "".join(lines[max(start - 2, 0) : start])
        if suffix == ".rs" and ("test]" not in above or "should_panic" in above):
            continue
        closing = line[: len(line) - len(line.lstrip())] + "}"
        end = next((at for at in range(start, len(lines)) if lines[at].startswith(closing)), None)
        if end:
            yield _Test(found["name"], range(start + 1, end), f"{closing[:-1]}    {statement}")
