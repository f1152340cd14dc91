"""A module: a generated opening, the snippet, and generated tests, between comments that mark them.

The judge never runs what is marked, and the gates write it afresh, so nothing can hide there.
"""

import ast
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from solver_dagster.languages.published_tests import LeftOut, PublishedTest, PublishedTests
from solver_dagster.problems.problem import Problem, interface_of

OPENING, TESTS = "DEFINITIONS", "TESTS"

_LITERAL = r"""("(?:[^"\\\n]|\\["\\])*"|'(?:[^'\\\n]|\\['\\])*')"""
_CHECK = re.compile(rf"""\bcheck\(\s*["'](\w+)["'],\s*{_LITERAL}(?:,\s*{_LITERAL})+,?\s*\)""")


class WrittenTest(NamedTuple):
    name: str
    args: list[Any]
    text: str


@dataclass(frozen=True)
class ModuleLayout:
    line_comment: str

    def begin(self, part: str) -> str:
        return f"{self.line_comment} BEGIN GENERATED {part}"

    def module(self, opening: str, snippet: str, tests: str, gap: str = "\n") -> str:
        parts = (
            self._marked(OPENING, opening),
            snippet.strip("\n") + "\n",
            self._marked(TESTS, tests),
        )
        return gap.join(parts)

    def snippet(self, module: str) -> str:
        kept = self._part(f"{OPENING}|{TESTS}").sub("", module)
        unmarked = re.sub(rf"(?:BEGIN|END) (GENERATED (?:{OPENING}|{TESTS}))", "", kept)
        return self.snippet(unmarked) if unmarked != kept else kept.strip("\n") + "\n"

    def blanked(self, module: str) -> str:
        """The snippet, at the line numbers that it has in the module."""
        return self._part(f"{OPENING}|{TESTS}").sub(lambda it: "\n" * it[0].count("\n"), module)

    def without_tests(self, module: str) -> str:
        return self._part(TESTS).sub("", module).rstrip("\n") + "\n"

    def tests(self, module: str) -> Iterator[WrittenTest]:
        for part in self._part(TESTS).finditer(module):
            for call in _CHECK.finditer(part[0]):
                try:
                    args = json.loads(ast.literal_eval(call[2]))
                except (ValueError, SyntaxError, RecursionError):  # A person has edited it.
                    continue
                yield WrittenTest(call[1], args, call[0])

    def _marked(self, part: str, text: str) -> str:
        return f"{self.begin(part)}\n{text.strip()}\n{self.line_comment} END GENERATED {part}\n"

    def _part(self, names: str) -> re.Pattern[str]:
        comment = re.escape(self.line_comment)
        return re.compile(
            rf"^{comment} BEGIN GENERATED ({names})[ \t\r]*$"
            rf"(?:\n(?!{comment} BEGIN GENERATED ).*)*?\n{comment} END GENERATED \1[ \t\r]*$",
            re.MULTILINE,
        )


def checks(problem: Problem, tests: PublishedTests, literal: Callable[[str], str]) -> list[str]:
    """A call of `check` for each test: its name, arguments, answer and depths of free order.

    All but the name are JSON, and the depths are left out if there are none. An expected `null`,
    for a function or for one call of a design class, is not compared: that answer varies.
    """
    calls = []
    for test in tests:
        if not isinstance(test, LeftOut):
            expected = _steady_answer(problem, test)
            free = [at for at in range(_depth(expected)) if at in test.expectation.unordered_depths]
            values = [test.args, expected, *([free] if free else [])]
            texts = (literal(json.dumps(value, separators=(",", ":"))) for value in values)
            calls.append(f'check("{test.name}", {", ".join(texts)})')
    return calls


def _steady_answer(problem: Problem, test: PublishedTest) -> Any:
    expectations = [test.expectation]
    if is_design := interface_of(problem).constructor is not None:
        expectations = [test.expectation.of_call(place) for place in range(len(test.args[0]))]
    answers = [each.answers[0] if len(each.answers) == 1 else None for each in expectations]
    return answers if is_design else answers[0]


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0
