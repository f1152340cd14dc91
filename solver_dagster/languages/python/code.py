"""Reading and cutting Python source."""

import ast
import re
from collections.abc import Iterable
from pathlib import Path

from solver_dagster.languages.base.code import BaseCode
from solver_dagster.languages.base.stubs import node_classes
from solver_dagster.languages.escapes import python_source
from solver_dagster.languages.python.effects import find_forbidden, find_unlisted, parsed
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.echoes_in_code import python_without_echoes
from solver_dagster.problems.problem import Problem


class PythonCode(BaseCode):
    line_comment = "#"
    function_keywords = ("class", "def")
    repair_jargon = ("ruff", "linter")

    def as_meant(self, sent: str) -> str:
        return python_source(sent)

    def has_function(self, source: str) -> bool:
        return bool(re.search(r"(?m)^[ \t]*(def \w+ ?\(|class \w+.*:\s*$)", source))

    def has_syntax_error(self, source: str) -> bool:
        return parsed(source) is None

    def may_print(self, source: str) -> bool:
        return bool(re.search(r"\b(p?print|stdout|stderr)\b", source))

    def forbidden_in_snippet(self, snippet: str) -> list[str]:
        return find_forbidden(snippet)

    def broken_terms(self, problem: Problem, snippet: str) -> list[str]:
        return find_unlisted(snippet)

    def located(self, diagnostics: str, file: Path) -> str:
        return re.sub(r"(?m)(?:^|(?<= at ))solution\.py(?=:\d)", lambda _: str(file), diagnostics)

    def without_echoes(self, source: str, echoes: Echoes) -> str:
        return python_without_echoes(source, echoes)

    def without_prelude(self, problem: Problem, source: str) -> str:
        names, tree = node_classes(problem), parsed(source)
        classes = (node for node in tree.body if isinstance(node, ast.ClassDef)) if tree else ()
        return _without(source, (node for node in classes if node.name in names))

    def cleaned(self, problem: Problem, snippet: str) -> str:
        """Also without a `__main__` block, its `main`, and the prints that can change nothing."""
        if (tree := parsed(snippet := self.without_prelude(problem, snippet))) is None:
            return snippet
        needless: list[ast.stmt] = [
            node
            for node in tree.body
            if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
        ]
        kept = [node for node in tree.body if node not in needless]
        if not any(getattr(it, "id", "") == "main" for node in kept for it in ast.walk(node)):
            needless += [it for it in kept if isinstance(it, ast.FunctionDef) and it.name == "main"]
        for node in ast.walk(tree):
            for body in (getattr(node, field, None) for field in ("body", "orelse")):
                if isinstance(body, list) and not all(map(_is_idle_print, body)):
                    needless += filter(_is_idle_print, body)
        return _without(snippet, needless)


def _is_idle_print(statement: ast.stmt) -> bool:
    acting = [it for it in ast.walk(statement) if isinstance(it, ast.Call | ast.NamedExpr)]
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"))):
            return len(acting) == 1
    return False


def _without(source: str, statements: Iterable[ast.stmt]) -> str:
    """Only those that have their lines to themselves are removed."""
    lines, removed = source.encode().splitlines(keepends=True), set[int]()
    for node in statements:
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        around = lines[first][: node.col_offset] + lines[last][node.end_col_offset :]
        if not around.partition(b"#")[0].strip():
            decorators = (each.lineno - 1 for each in getattr(node, "decorator_list", ()))
            removed.update(range(min(decorators, default=first), last + 1))
    return b"".join(line for at, line in enumerate(lines) if at not in removed).decode()
