"""Reading and cutting Rust source."""

import re
from pathlib import Path

from solver_dagster.core import syntax
from solver_dagster.core.syntax import apply_edits
from solver_dagster.core.text import well_formed
from solver_dagster.languages.escapes import STRING, ReplyReader
from solver_dagster.languages.language import Code
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.banned import find_banned
from solver_dagster.languages.rust.gates.module import without_product_tests
from solver_dagster.languages.rust.gates.tidying import PRODUCT_TESTS, product_tests
from solver_dagster.languages.rust.items import Item, without_tests
from solver_dagster.languages.rust.prelude import provided_items
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.echoes_in_code import Prose, code_without_echoes, prose_in_tree
from solver_dagster.problems.problem import Problem

_FUNCTION = re.compile(r"\bfn\s+(r#)?\w+\s*[(<]|^[ \t]*impl\b", re.MULTILINE)
_PRINTING = re.compile(r"\b(e?print(ln)?|dbg)\s*!")
_JUDGES_NAME = re.compile(r"(?:(?<=--> )|(?<=panicked at ))solution\.rs(?=:\d)")
_QUOTED = rf"//.*?(?=\\n|$)|{STRING}|'(?:[^'\\]|\\.)'"


class RustCode(Code):
    function_keywords = ("fn", "impl")
    tests_opening = "#[cfg(test)]"
    repair_jargon = ("clippy", "borrow checker")

    def as_meant(self, sent: str) -> str:
        return ReplyReader(r"(?:rust|rs)\b", _QUOTED, _is_solution).as_meant(sent)

    def has_function(self, source: str) -> bool:
        return bool(_FUNCTION.search(source))

    def has_tests(self, source: str) -> bool:
        return "#[test]" in source

    def has_syntax_error(self, source: str) -> bool:
        return grammar.parse(source).has_error

    def may_print(self, source: str) -> bool:
        return bool(_PRINTING.search(source))

    def forbidden(self, source: str) -> list[str]:
        return find_banned(source)

    def located(self, diagnostics: str, file: Path) -> str:
        return _JUDGES_NAME.sub(lambda _: str(file), diagnostics)

    def without_echoes(self, source: str, echoes: Echoes) -> str:
        return code_without_echoes(source, echoes, _prose)

    def without_tests(self, source: str) -> str:
        return without_tests(source)

    def without_product_tests(self, module: str) -> str:
        return without_product_tests(module)

    def without_prelude(self, problem: Problem, source: str) -> str:
        return apply_edits(source, [item.removal for item in provided_items(problem, source)])

    def counterexample_tests(self, module: str) -> str:
        tests = (syntax.text(test.node) for test in _counterexample_tests(module))
        return "\n\n".join(test.replace("\n    ", "\n") for test in tests)

    def counterexample_test_names(self, module: str) -> list[str]:
        return [f"{PRODUCT_TESTS}::{test.name}" for test in _counterexample_tests(module)]


def _counterexample_tests(module: str) -> list[Item]:
    judged = product_tests(module)
    members = judged.members if judged else []
    return [test for test in members if test.name.startswith("counterexample_")]


def _is_solution(source: str) -> bool:
    """A source whose line breaks were escaped can parse too, as one long comment."""
    try:
        root = grammar.parse(well_formed(source))
    except syntax.TooSlowToParse:
        return False
    return not root.has_error and any(node.type == "impl_item" for node in root.children)


def _prose(source: str) -> Prose:
    comments = ("line_comment", "block_comment")
    return prose_in_tree(grammar.parse(source), source, comments, ("string_content",))
