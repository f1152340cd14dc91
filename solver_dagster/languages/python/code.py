"""Reading and cutting Python source."""

import ast
import re
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from solver_dagster.core.syntax import Edit, apply_edits
from solver_dagster.languages.base.code import BaseCode
from solver_dagster.languages.base.stubs import node_classes
from solver_dagster.languages.escapes import python_source
from solver_dagster.languages.python.effects import find_forbidden, find_unlisted, parsed, prelude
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
        """Also without `__future__`, the code that tries it out, and prints that change nothing."""
        snippet = _without_future(self.without_prelude(problem, snippet))
        if (tree := parsed(snippet)) is None:
            return snippet
        needless = [node for node in tree.body if _is_trial(node)]
        kept = [node for node in tree.body if node not in needless]
        if not any(getattr(it, "id", "") == "main" for node in kept for it in ast.walk(node)):
            needless += [it for it in kept if isinstance(it, ast.FunctionDef) and it.name == "main"]
        for node in ast.walk(tree):
            for body in (getattr(node, field, None) for field in ("body", "orelse")):
                if isinstance(body, list) and not all(map(_is_idle_print, body)):
                    needless += filter(_is_idle_print, body)
        return _without(snippet, needless)


def _without_future(source: str) -> str:
    """Nothing may stand above such an import, and a module's opening does.

    An annotation that relied on it, by naming what LeetCode does not define, is quoted instead.
    """
    if (tree := parsed(source)) is None:
        return source
    futures = [it for it in tree.body if getattr(it, "module", "") == "__future__"]
    if not futures:
        return source
    starts = [0, *accumulate(map(len, source.encode().splitlines(keepends=True)))]
    edits = []
    for node in ast.walk(tree):
        hint = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if hint and not isinstance(hint, ast.Constant) and any(map(_is_unknown, ast.walk(hint))):
            start = starts[hint.lineno - 1] + hint.col_offset
            end = starts[hint.end_lineno - 1] + hint.end_col_offset
            edits.append(Edit(start, end, repr(ast.unparse(hint))))
    return _without(apply_edits(source, edits), futures)


def _is_unknown(node: ast.AST) -> bool:
    match node:
        case ast.Name(name):
            return name not in (*prelude(), "ListNode", "TreeNode")
        case ast.Constant(str()):
            return True
    return False


def _is_trial(statement: ast.stmt) -> bool:
    """For the top level: a `__main__` block, a print, or a loop of prints.

    What is left is judged, so a solution that needed one of these is not published.
    """
    match statement:
        case ast.If(test):
            return ast.unparse(test) == "__name__ == '__main__'"
        case ast.For(body=body, orelse=[]):
            return all(map(_is_trial, body))
        case ast.Expr(ast.Call(ast.Name("print"))):
            return True
    return False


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
