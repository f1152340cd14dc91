"""What a snippet may use.

Plain uses of files, the network and processes are forbidden. Python can reach those in roundabout
ways too, so a snippet that is published may use only what is listed here as harmless.
"""

import ast
import importlib
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from types import ModuleType

from solver_dagster.languages.python.interpreter import RUNTIME

_FORBIDDEN_MODULES = """
asyncio concurrent ctypes dbm fcntl fileinput ftplib glob http importlib mmap multiprocessing os
pathlib pickle posix pty resource select shelve shutil signal smtplib socket sqlite3 ssl subprocess
tempfile threading urllib webbrowser"""
_FORBIDDEN_NAMES = frozenset({"open", "open_code", "FileIO", "__import__"})
_WHOLE_MODULES = """
array bisect builtins cmath collections collections.abc copy datetime decimal fractions functools
graphlib heapq itertools json math operator random re statistics string typing"""
_PARTS_OF_MODULES = {
    "sys": {"maxsize", "float_info", "setrecursionlimit", "set_int_max_str_digits"},
    "io": {"StringIO"},
    "dataclasses": {"dataclass", "field"},
    "enum": {"Enum", "IntEnum", "auto"},
    "queue": {"Queue", "LifoQueue", "PriorityQueue", "SimpleQueue", "Empty"},
}
# These run text as code, fetch an attribute by its name, or talk to the terminal.
_ROUNDABOUT = """
eval exec compile globals locals vars getattr setattr delattr attrgetter methodcaller Formatter
get_type_hints evaluate_forward_ref ForwardRef singledispatch singledispatchmethod wraps
update_wrapper breakpoint help input exit quit license credits copyright"""
_SPECIAL_METHODS = """
init lt le gt ge eq ne hash len iter next contains getitem setitem delitem add sub mul or and xor
slots name"""
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_FRAME_PREFIXES = ("gi_", "cr_", "ag_", "tb_", "f_back", "f_builtins", "f_globals", "f_locals")


def parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def imports(tree: ast.Module) -> Iterator[tuple[int, str, ast.alias]]:
    """The line, the module and the name of each import."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name, alias) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from ((node.lineno, module, alias) for alias in node.names)


def find_forbidden(source: str) -> list[str]:
    if (tree := parsed(source)) is None:
        return []
    banned = _FORBIDDEN_MODULES.split()
    found = [(at, name) for at, name, _ in imports(tree) if name.partition(".")[0] in banned]
    found += [(at, it.name) for at, _, it in imports(tree) if it.name in _FORBIDDEN_NAMES]
    names = _global_names(tree)
    found += [(node.lineno, node.id) for node in names if node.id in _FORBIDDEN_NAMES]
    found += [
        (node.lineno, f"{node.value.id}.{node.attr}")
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        if (node.value.id in ("io", "builtins") and node.attr in _FORBIDDEN_NAMES)
        or (node.value.id, node.attr) == ("time", "sleep")
    ]
    return _lines(found, "is forbidden: a solution uses no files, network, processes or sleep")


def find_unlisted(source: str) -> list[str]:
    if (tree := parsed(source)) is None:
        return []
    found, modules = [], {name: it for name, it in prelude().items() if name == it}
    for line, module, alias in imports(tree):
        if alias.name == module and module in (*_WHOLE_MODULES.split(), *_PARTS_OF_MODULES):
            bound = alias.asname or module.partition(".")[0]
            modules[bound] = module if alias.asname else bound
        elif alias.name not in _harmless(module) and not _repeats_prelude(module, alias):
            found.append((line, module if alias.name == module else f"{module}.{alias.name}"))
    attributes = {it.value: it.attr for it in ast.walk(tree) if isinstance(it, ast.Attribute)}
    for node in _global_names(tree):
        if node.id in modules and node in attributes:
            if attributes[node] not in _harmless(modules[node.id]):
                found.append((node.lineno, f"{node.id}.{attributes[node]}"))
        elif node.id in modules:  # A module that is passed around could be asked for anything.
            found += [(node.lineno, node.id)] * (not _is_called(tree, node))
        elif node.id in prelude() and node.id not in _harmless(prelude()[node.id]):
            found += [(node.lineno, node.id)] * (not _is_defined(tree, node))
    found += [(line, name) for line, name in _names(tree) if _is_internal(name)]
    return _lines(found, "is not among the harmless parts of the standard library; do without it")


@cache
def prelude() -> dict[str, str]:
    """The module that each of LeetCode's names is from. A module is from itself."""
    origins = dict[str, str]()
    tree = ast.parse((RUNTIME / "support" / "leetcode.py").read_text())
    for _, module, alias in imports(tree):
        names = _public(module) if alias.name == "*" else [alias.name]
        origins |= dict.fromkeys(names, module)
    # The product's own Python has these two only if it was started with `site`.
    return origins | dict.fromkeys(("exit", "quit"), "builtins")


@cache
def _harmless(module: str) -> frozenset[str]:
    if module not in _WHOLE_MODULES.split():
        return frozenset(_PARTS_OF_MODULES.get(module, ()))
    members = vars(importlib.import_module(module))
    names = {name for name in _public(module) if not isinstance(members.get(name), ModuleType)}
    roundabout = set(_ROUNDABOUT.split()) - ({"compile"} if module == "re" else set())
    return frozenset(names - roundabout - _FORBIDDEN_NAMES)


def _repeats_prelude(module: str, alias: ast.alias) -> bool:
    """As `from typing import *` does. Its names are checked where they are used."""
    is_whole = alias.name == "*" and module in _WHOLE_MODULES.split()
    return is_whole and prelude().keys() >= set(_public(module))


def _public(module: str) -> list[str]:
    members = vars(importlib.import_module(module))
    return list(members.get("__all__") or (name for name in members if name[0] != "_"))


def _global_names(tree: ast.Module) -> Iterator[ast.Name]:
    """Where a name is read that no function around it has bound: a local `open` is no file."""
    pending: list[tuple[ast.AST, set[str], bool]] = [(tree, set(), False)]
    while pending:
        node, local, is_in_class = pending.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            # A class's body falls back on the globals even for a name that it binds.
            yield from [node] * (is_in_class or node.id not in local)
        outside = [*ast.iter_child_nodes(node)]
        if isinstance(node, _FUNCTIONS):
            body = node.body if isinstance(node.body, list) else [node.body]
            inside = _bound(node.args, body, local)
            pending += [(each, inside, False) for each in body]
            outside = [each for each in outside if each not in body]
        elif isinstance(node, _COMPREHENSIONS):
            first = node.generators[0]
            inside = local | _bound(None, [each.target for each in node.generators], set())
            parts = (*(each for each in outside if each is not first), first.target, *first.ifs)
            pending += [(each, inside, False) for each in parts]
            outside = [first.iter]
        in_class = is_in_class or isinstance(node, ast.ClassDef)
        pending += [(each, local, in_class) for each in outside]


def _bound(parameters: ast.arguments | None, body: Sequence[ast.AST], outer: set[str]) -> set[str]:
    """The names that are local in a function. What it imports is looked at as if it were global."""
    declared = ast.iter_child_nodes(parameters) if parameters else ()
    names = outer | {each.arg for each in declared if isinstance(each, ast.arg)}
    pending, others = list(body), set[str]()
    while pending:
        match node := pending.pop():
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.Global(declared_global):
                others.update(declared_global)
            case ast.alias(name, alias):
                others.add(alias or name.partition(".")[0])
        if not isinstance(node, (*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef)):
            pending += ast.iter_child_nodes(node)
    return names - others


def _names(tree: ast.Module) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            yield node.lineno, f".{node.attr}"
        elif isinstance(node, ast.MatchClass):
            yield from ((node.lineno, f".{name}") for name in node.kwd_attrs)
        elif isinstance(node, ast.Name):
            yield node.lineno, node.id


def _is_internal(name: str) -> bool:
    if name.lstrip(".").startswith("__") and name.endswith("__") and name.strip("._"):
        return name.strip("._") not in _SPECIAL_METHODS.split()
    return name.startswith(".") and name[1:].startswith(_FRAME_PREFIXES)


def _is_called(tree: ast.Module, name: ast.Name) -> bool:
    """As after `from bisect import bisect`. Calling a module only fails."""
    return any(isinstance(node, ast.Call) and node.func is name for node in ast.walk(tree))


def _is_defined(tree: ast.Module, name: ast.Name) -> bool:
    """Whether an earlier statement at the top has put a value of the snippet's in its place."""
    for node in ast.walk(tree):
        match node:
            case ast.Name(name.id, ast.Del()) | ast.ExceptHandler(name=name.id):
                return False
    for statement in tree.body:
        if (statement.end_lineno or 0) < name.lineno:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement]
            if any(getattr(it, "id", getattr(it, "name", "")) == name.id for it in targets):
                return True
    return False


def _lines(found: list[tuple[int, str]], why: str) -> list[str]:
    return [f"line {line}: `{name}` {why}." for line, name in sorted(set(found))]
