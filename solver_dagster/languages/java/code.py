"""Reading and cutting Java source."""

import re
from functools import partial
from pathlib import Path

from solver_dagster.core import syntax
from solver_dagster.languages.base.code import GrammarCode
from solver_dagster.languages.java import grammar
from solver_dagster.languages.java.compiler import FILE
from solver_dagster.problems.problem import Problem


class JavaCode(GrammarCode):
    grammar = grammar.GRAMMAR
    fence_tag = r"java\b"
    printing = r"\bSystem\s*\.\s*(?:out|err)\b"
    comment_nodes = ("line_comment", "block_comment")
    string_content_nodes = ("string_fragment", "multiline_string_fragment")
    class_nodes = ("class_declaration",)
    repair_jargon = ("checkstyle", "linter")

    def forbidden_in_snippet(self, snippet: str) -> list[str]:
        """The compiler tells, from the class files: see `allowed.py`."""
        return []

    def broken_terms(self, problem: Problem, snippet: str) -> list[str]:
        """The compiler holds a solution to the stub's types."""
        return [
            f"Line {node.start_point.row + 1} prints. Remove the print."
            for node in syntax.walk(self.grammar.parse(snippet))
            if node.type == "field_access" and re.fullmatch(self.printing, syntax.text(node))
        ]

    def cleaned(self, problem: Problem, snippet: str) -> str:
        """Fit for a file that is named after the problem, with no `main` or unused import."""
        for find in (partial(grammar.out_of_place, problem), grammar.mains, grammar.unused_imports):
            found = find(self.grammar.parse(snippet))
            edits = (syntax.Edit(node.start_byte, node.end_byte) for node in found)
            snippet = syntax.apply_edits(snippet, edits)
        return snippet

    def located(self, diagnostics: str, file: Path) -> str:
        return re.sub(rf"(?m)(?:^|(?<=, at )){FILE}(?=:\d)", lambda _: str(file), diagnostics)
