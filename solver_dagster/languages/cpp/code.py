"""Reading C++ source."""

import re
from pathlib import Path

import tree_sitter_cpp

from solver_dagster.core import syntax
from solver_dagster.languages.base.code import GrammarCode
from solver_dagster.problems.problem import Problem

GRAMMAR = syntax.Grammar("C++", tree_sitter_cpp.language())
LEETCODE_SLUG = "cpp"
SOURCE = "solution.cpp"

_PRINTS = "cout|cerr|clog|f?printf|f?puts|putchar|println"
_C_HEADERS = "assert|ctype|float|limits|math|std(?:bool|def|int|io|lib)|string"
_STANDARD_HEADER = rf"#[ \t]*include[ \t]*<(?:[a-z_]+|bits/stdc\+\+\.h|(?:{_C_HEADERS})\.h)>"
_PLAIN_MACRO = r"#[ \t]*define[ \t](?:(?!%:)[^#\\])*"
_EXTENSION = re.compile(r"\b(?:__\w+|_[A-Z]\w*|gnu\b|clang\b)")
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
        """Also without a `main`, and without the standard headers, which the prelude has."""
        mains = (
            syntax.Edit(node.start_byte, node.end_byte)
            for node in GRAMMAR.parse(snippet).children
            if re.match(r"main\s*\(", syntax.text(node.child_by_field_name("declarator")))
        )
        snippet = super().cleaned(problem, syntax.apply_edits(snippet, mains))
        needless = rf"(?m)^(?:{_STANDARD_HEADER}|using namespace std;)[ \t]*(?://.*)?\n"
        return re.sub(needless, "", snippet)

    def broken_terms(self, problem: Problem, snippet: str) -> list[str]:
        """Besides prints and `main`: whatever could compile to other code on another machine,
        where the symbols that were checked here would say nothing about it."""
        faults = []
        for number, line in enumerate(_code_alone(snippet).split("\n"), start=1):
            is_plain = re.fullmatch(rf"\s*({_STANDARD_HEADER}|{_PLAIN_MACRO})\s*", line)
            if re.search(r"#|%:|\\", line) and not is_plain:
                faults.append(f"Line {number} has a directive. Use none but a plain `#define`.")
            if re.search(rf"\b({_PRINTS})\b", line):
                faults.append(f"Line {number} prints. Remove that.")
            if re.search(r"\bint\s+main\s*\(", line):
                faults.append(f"Line {number} defines `main`. Remove it.")
            faults += [
                f"Line {number} uses `{name}`, which is not standard C++."
                for name in _EXTENSION.findall(line)
                if not _PORTABLE_EXTENSION.fullmatch(name)
            ]
        return faults


def _code_alone(snippet: str) -> str:
    """Without comments and literals. No line moves."""
    prose = (*CppCode.comment_nodes, "string_literal", "raw_string_literal", "char_literal")
    edits = (
        syntax.Edit(node.start_byte, node.end_byte, " " + "\n" * syntax.text(node).count("\n"))
        for node in syntax.walk(GRAMMAR.parse(snippet))
        if node.type in prose
    )
    return syntax.apply_edits(snippet, edits)
