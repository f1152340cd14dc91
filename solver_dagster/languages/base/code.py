"""Reading and cutting a module or a snippet."""

import re
from abc import abstractmethod
from collections.abc import Collection
from functools import cached_property

from solver_dagster.core import syntax
from solver_dagster.core.text import well_formed
from solver_dagster.languages.base.module import TESTS, ModuleLayout
from solver_dagster.languages.base.stubs import node_classes
from solver_dagster.languages.escapes import STRING, ReplyReader
from solver_dagster.languages.language import Code
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.echoes_in_code import code_without_echoes, prose_in_tree
from solver_dagster.problems.problem import Problem


class BaseCode(Code):
    """A language adds what is abstract here, and what is left of `Code`."""

    line_comment: str
    repair_jargon: tuple[str, ...] = ("linter",)

    @abstractmethod
    def forbidden_in_snippet(self, snippet: str) -> list[str]:
        """A line for each use of files, the network, processes or the like."""

    @abstractmethod
    def broken_terms(self, problem: Problem, snippet: str) -> list[str]:
        """A sentence for each fault that only publishing minds, such as a print or a `main`.

        Also for each departure from the stub that the judge accepts and LeetCode would not.
        """

    def cleaned(self, problem: Problem, snippet: str) -> str:
        """With the faults mended that need no model."""
        return self.without_prelude(problem, snippet)

    @cached_property
    def layout(self) -> ModuleLayout:
        return ModuleLayout(self.line_comment)

    @property
    def tests_opening(self) -> str:
        return self.layout.begin(TESTS)

    def forbidden(self, source: str) -> list[str]:
        return self.forbidden_in_snippet(self.layout.blanked(source))

    def has_tests(self, source: str) -> bool:
        return False

    def without_tests(self, source: str) -> str:
        return self.layout.snippet(source)

    def without_product_tests(self, module: str) -> str:
        return self.layout.without_tests(module)

    def counterexample_tests(self, module: str) -> str:
        names = self.counterexample_test_names(module)
        return "\n".join(test.text for test in self.layout.tests(module) if test.name in names)

    def counterexample_test_names(self, module: str) -> list[str]:
        names = (test.name for test in self.layout.tests(module))
        return [name for name in names if name.startswith("counterexample_")]


class GrammarCode(BaseCode):
    """For a language with braces, `//` comments and a tree-sitter grammar."""

    line_comment = "//"
    function_keywords: tuple[str, ...] = ("class",)

    grammar: syntax.Grammar
    fence_tag: str
    """A pattern for the language's names on a Markdown fence."""
    printing: str
    """A pattern that finds a print."""
    comment_nodes: Collection[str]
    string_content_nodes: Collection[str]
    class_nodes: Collection[str]

    def as_meant(self, sent: str) -> str:
        quoted = rf"//.*?(?=\\n|$)|{STRING}|'(?:[^'\\]|\\.)'"
        return ReplyReader(self.fence_tag, quoted, self._is_solution).as_meant(sent)

    def has_function(self, source: str) -> bool:
        return bool(re.search(r"\b(?:class|struct)\s+\w+[^{}():]{0,200}\{", source))

    def has_syntax_error(self, source: str) -> bool:
        return self.grammar.parse(source).has_error

    def may_print(self, source: str) -> bool:
        return bool(re.search(self.printing, self.layout.blanked(source)))

    def without_echoes(self, source: str, echoes: Echoes) -> str:
        nodes = self.comment_nodes, self.string_content_nodes
        return code_without_echoes(
            source, echoes, lambda text: prose_in_tree(self.grammar.parse(text), text, *nodes)
        )

    def without_prelude(self, problem: Problem, source: str) -> str:
        names, edits = node_classes(problem), []
        for node in self.grammar.parse(source).children:
            name = syntax.text(node.child_by_field_name("name"))
            if node.type in self.class_nodes and name in names:
                last = node.next_sibling if syntax.text(node.next_sibling) == ";" else None
                breaks = "\n" * syntax.text(node).count("\n")  # No line moves.
                edits.append(syntax.Edit(node.start_byte, (last or node).end_byte, breaks))
        return syntax.apply_edits(source, edits)

    def _is_solution(self, source: str) -> bool:
        """A source whose line breaks were escaped can parse too, as one long comment."""
        try:
            root = self.grammar.parse(well_formed(source))
        except syntax.TooSlowToParse:
            return False
        return not root.has_error and any(node.type in self.class_nodes for node in root.children)
