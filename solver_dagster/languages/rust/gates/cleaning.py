"""Takes out of a candidate what was only there for its author: prints, `main` and test helpers."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from math import inf

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.core.syntax import Edit, apply_edits
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.gates.prints import without_prints
from solver_dagster.languages.rust.items import Item, items
from solver_dagster.languages.rust.prelude import provided_names
from solver_dagster.languages.rust.tokens import Tokens
from solver_dagster.problems.problem import Problem, interface_of

_TYPES = ("struct_item", "enum_item")
_REMOVABLE = (
    *_TYPES,
    *("function_item", "const_item", "static_item", "type_item", "macro_definition"),
)
# A variable `node` does not keep a helper `fn node` or `node!` alive.
_MARKS = {"function_item": "()", "macro_definition": "!"}


@dataclass(frozen=True)
class _Part:
    """Something that is needed only if all of its `names` are mentioned. `block` is its `impl`."""

    item: Item
    names: Set[str]
    block: Item | None = None


def cleaned(problem: Problem, source: str) -> str:
    """The judge sees the result, so a removal that changed an answer would not go unnoticed."""
    if grammar.parse(source).has_error:
        return source
    offered = {each.name.removeprefix("r#") for each in interface_of(problem).methods} | {"new"}
    source = without_prints(source, offered)
    source = apply_edits(source, _marks_for_tests(grammar.parse(source)))
    return apply_edits(source, _without_unreached(problem, grammar.parse(source), offered))


def _marks_for_tests(root: Node) -> Iterator[Edit]:
    for item in items(root):
        if item.name in ("test", "tests") and item.members and not item.is_test_only:
            yield Edit(item.node.start_byte, item.node.start_byte, "#[cfg(test)]\n")


def _without_unreached(problem: Problem, root: Node, offered: set[str]) -> Iterator[Edit]:
    """What the stub's functions never name goes to the tests if they do, and otherwise away."""
    needed, optional, tests = _sorted_out(problem, root, offered)
    live = _reached(needed, optional, set())
    spare = [part for part in optional if not part.names <= live or _is_main(part)]
    for_tests = _reached([each.node for each in tests], spare, live)
    home = tests[0] if len(tests) == 1 and _sees_everything(tests[0]) else None
    imports = (f"use {path};" for name, path in _imports(root) if name in for_tests - live)
    moved = [line for line in imports if home and line not in syntax.text(home.node)]
    whole = {part.item.node for part in spare if part.item.node.type == "impl_item"}
    for part in spare:
        item, block, is_tested = part.item, part.block, part.names <= for_tests
        if block and block.node in whole:
            continue
        if is_tested and home is None:
            yield Edit(item.node.start_byte, item.node.start_byte, "#[cfg(test)]\n")
            continue
        yield item.removal
        if is_tested:
            text = "\n".join([*sorted(item.attributes), syntax.text(item.node)])
            head = syntax.text(block.node).partition("{")[0] if block else ""
            moved.append(f"{head}{{ {text} }}" if block else text)
    if moved and home:  # Above the tests, since a macro has to come before its use.
        below = (each for each in home.members if each.node.type != "use_declaration")
        at = next(below, home.members[0]).first.start_byte
        yield Edit(at, at, "\n\n".join(moved) + "\n\n")


def _sorted_out(
    problem: Problem, root: Node, offered: set[str]
) -> tuple[list[Node], list[_Part], list[Item]]:
    """What has to stay, what may go, and what only the tests compile."""
    owners = {*provided_names(problem), interface_of(problem).type_name}
    own_types = {item.name for item in items(root) if item.node.type in _TYPES} - owners
    needed, optional, tests = list[Node](), list[_Part](), list[Item]()
    for item in items(root):
        of_type = {item.name.partition("<")[0]} & own_types
        if item.is_test_only:
            tests.append(item)
        elif item.is_inherent_impl:
            optional += [_Part(item, of_type)] if of_type else []
            needed += [] if of_type else item.node.children[:-1]
            for each in item.members:
                if each.is_test_only:
                    tests.append(each)
                elif each.node.type in _REMOVABLE and not (
                    item.name in owners and each.name in offered
                ):
                    optional.append(_Part(each, {each.name, *of_type}, item))
                else:
                    needed.append(each.node)
        elif of_type or (item.node.type in _REMOVABLE and item.name not in owners):
            optional.append(_Part(item, of_type or {item.name + _MARKS.get(item.node.type, "")}))
        elif not re.match(r"use\s+(?:::)?(?:std|core)\b", syntax.text(item.node)):
            needed.append(item.node)
    return needed, optional, tests


def _is_main(part: _Part) -> bool:
    return part.block is None and "fn main()" in syntax.text(part.item.node).partition("{")[0]


def _sees_everything(tests: Item) -> bool:
    return bool(tests.members) and re.findall(r"\bsuper::(\S)", syntax.text(tests.node)) == ["*"]


def _reached(starts: list[Node], optional: list[_Part], known: Set[str]) -> set[str]:
    """With the names that these mention, and those that what is so named mentions."""
    names = set(known) - {"main()"}
    waiting = [part for part in optional if not part.item.is_inherent_impl]
    while starts:
        names.update(name for start in starts for name in _mentions(start))
        starts = [part.item.node for part in waiting if part.names <= names]
        waiting = [part for part in waiting if not part.names <= names]
    return names


def _mentions(item: Node) -> Iterator[str]:
    """Each name, and again with its mark where it may be that of a function or a macro."""
    bound_from, patterns = dict[str, int](), set[int]()
    for node in syntax.walk(item):
        if node.type == "string_content":
            yield from re.findall(r"\w+", syntax.text(node))
        bound = node if node.type == "closure_parameters" else node.child_by_field_name("pattern")
        if bound and bound.type == "match_pattern":  # Its guard binds nothing.
            bound = bound.children[0]
        start = node.end_byte if node.type == "let_declaration" else node.start_byte
        for token in Tokens(bound) if bound else ():
            bound_from.setdefault(token.name, start)
            patterns.add(token.offset)
    tokens = Tokens(item)
    for at, token in enumerate(tokens):
        before, after = tokens[at - 1].text, tokens[at + 1].text
        yield token.name + "!" * (after == "!")
        is_variable = token.offset in patterns or token.offset >= bound_from.get(token.name, inf)
        if before not in (".", "fn") and (
            not is_variable or before == "::" or after in ("(", "::")
        ):
            yield f"{token.name}()"


def _imports(root: Node) -> Iterator[tuple[str, str]]:
    """Each name that the module imports as it is, and its path."""
    pending = [
        ("", node.child_by_field_name("argument"))
        for node in root.children
        if node.type == "use_declaration"
    ]
    while pending:
        prefix, node = pending.pop()
        if node and node.type in ("identifier", "scoped_identifier"):
            yield syntax.text(node).rpartition("::")[2], prefix + syntax.text(node)
        elif node and node.type == "scoped_use_list":
            path = f"{prefix}{syntax.text(node.child_by_field_name('path'))}::"
            pending += [(path, each) for each in node.children[-1].named_children]
