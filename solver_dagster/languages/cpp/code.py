"""Reading C++ source."""

import re
from collections.abc import Iterator
from pathlib import Path

import tree_sitter_cpp
from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.languages.base.code import GrammarCode
from solver_dagster.problems.problem import Problem

GRAMMAR = syntax.Grammar("C++", tree_sitter_cpp.language())
LEETCODE_SLUG = "cpp"
SOURCE = "solution.cpp"

_PRINTS = "cout|cerr|clog|f?printf|f?puts|putchar|println"
_STANDARD_HEADER = r"#[ \t]*include[ \t]*<(?:[a-z_]+|bits/stdc\+\+\.h)>"
_PLAIN_MACRO = r"#[ \t]*define[ \t][^#\\\n]*$"
_EXTENSION = re.compile(r"__|_[A-Z]|gnu$|clang$")
_PORTABLE_EXTENSION = re.compile(
    r"__(builtin_(popcount|parity|clz|ctz|ffs)l{0,2}|builtin_(add|sub|mul)_overflow"
    r"|gcd|lg|u?int128(_t)?)"
)


class CppCode(GrammarCode):
    grammar = GRAMMAR
    fence_tag = r"(?:c\+\+|cpp|cxx|cc?)(?![\w+])"
    printing = rf"\b(?:{_PRINTS}|print)\b"
    comment_nodes = ("comment",)
    string_content_nodes = ("string_content", "raw_string_content")
    class_nodes = ("class_specifier", "struct_specifier")
    repair_jargon = ("linter", "cppcheck", "sanitizer")

    def located(self, diagnostics: str, file: Path) -> str:
        return re.sub(rf"(?<![\w/.-]){re.escape(SOURCE)}(?=:)", lambda _: str(file), diagnostics)

    def forbidden_in_snippet(self, snippet: str) -> list[str]:
        return []  # The compiler tells, from the symbols that the snippet needs.

    def cleaned(self, problem: Problem, snippet: str) -> str:
        """The prelude has every standard header."""
        needless = rf"(?m)^(?:{_STANDARD_HEADER}|using namespace std;)[ \t]*\n"
        return re.sub(needless, "", super().cleaned(problem, snippet))

    def broken_terms(self, problem: Problem, snippet: str) -> list[str]:
        """Besides prints and `main`: whatever could compile to other code on another machine,
        where the symbols that were checked here would say nothing about it."""
        faults = [
            f"Line {number} has a directive. Use none but `#define` on one line."
            for number, line in enumerate(snippet.split("\n"), start=1)
            if re.match(r"\s*(/\*.*\*/\s*)?(#|%:)", line) or line.rstrip().endswith("\\")
            if not re.match(rf"\s*({_STANDARD_HEADER}|{_PLAIN_MACRO})", line)
        ]
        for node, name in _names(GRAMMAR.parse(snippet)):
            line = node.start_point.row + 1
            if re.fullmatch(_PRINTS, name):
                faults.append(f"Line {line} uses `{name}`. Remove the prints.")
            elif name == "main" and node.parent and node.parent.type == "function_declarator":
                faults.append(f"Line {line} defines `main`. Remove it.")
            elif _EXTENSION.match(name) and not _PORTABLE_EXTENSION.fullmatch(name):
                faults.append(f"Line {line} uses `{name}`, which is not standard C++.")
        return list(dict.fromkeys(faults))


def _names(root: Node) -> Iterator[tuple[Node, str]]:
    """Every word outside comments and literals, also in the body of a macro."""
    skipped = (*CppCode.comment_nodes, *CppCode.string_content_nodes)
    for node in syntax.walk(root):
        if not node.child_count and node.type not in skipped:
            yield from ((node, word) for word in re.findall(r"\w+", syntax.text(node)))
