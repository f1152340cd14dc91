"""Takes debug prints out of a candidate, and the variables that only served them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.core.syntax import Edit, apply_edits
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.effects import has_effects
from solver_dagster.languages.rust.items import items, replacing

_PRINTS = frozenset({"print", "println", "eprint", "eprintln", "dbg"})
_STREAM = r"(?:std::)?(?:io::)?std(?:out|err)\(\)(?:\.lock\(\))?"
_WRITES = re.compile(
    rf"(?:let_=)?(?:write(?:ln)?!\((?:&mut)?{_STREAM},.*\)|{_STREAM}\.flush\(\))"
    r"(?:\.(?:unwrap|ok)\(\)|\.expect\(\"[^\"]*\"\))?;"
)
_FORWARDS = re.compile(
    r"\(\$\((\$\w+):(?:tt|expr)\),?[*+]\)=>\{(?:ifcfg!\(\w+\)\{|#\[cfg\(\w+\)\])?"
    r"e?print(?:ln)?!\(\$\(\1\),?[*+]\);?\}?\}"
)
_OWN_CALL = re.compile(r"(?:Self::|Solution::|self\.|[\w.]+\.(?=print|debug|dump|show|log))?(\w+)")
_DEBUG_SWITCH = re.compile(r"cfg!\(\w+\)")
_ABOUT_A_PRINT = re.compile(r"//\s*(?:for )?(?:debug|print|log|trace)", re.IGNORECASE)
_ROUNDS = 8
_DEEPEST_NESTING = 24


def without_prints(source: str, offered: Set[str]) -> str:
    """In rounds: one `dbg!` can stand inside another, and one variable feed the next."""
    for _ in range(_ROUNDS):
        root = grammar.parse(source)
        edits = list(_Prints(root, offered).removals()) or list(_unread_variables(root))
        if not edits:
            break
        source = apply_edits(source, edits)
    return source


class _Prints:
    """Knows the module's own macros, functions and closures that do nothing but print."""

    def __init__(self, root: Node, offered: Set[str]) -> None:
        self._nodes = list(syntax.walk(root))
        self._macros = _PRINTS | {_name(node) for node in self._nodes if _forwards_to_print(node)}
        bodies = [(_name(node), _body(node)) for node in self._nodes if _is_callable(node)]
        self._functions = {name for name, body in bodies if self._has_a_print(body)} - offered
        # Starting from all of them lets a printer call itself, or another.
        while others := self._functions & {n for n, body in bodies if not self._only_prints(body)}:
            self._functions -= others

    def removals(self) -> Iterator[Edit]:
        for node in self._nodes:
            if node.type == "block":
                yield from self._statements(node)
            elif node.type == "call_expression" and self._hands_on_prints(node, "inspect"):
                yield replacing(node, syntax.text(_field(_field(node, "function"), "value")))
            elif _macro_name(node) == "dbg":
                arguments = _arguments(node)
                is_one = len(arguments) == 1 and arguments[0].isidentifier()
                yield replacing(node, arguments[0] if is_one else f"({', '.join(arguments)})")
            elif _macro_name(node) in self._macros:
                kept = "".join(f" let _ = {each};" for each in _arguments(node, with_effects=True))
                yield replacing(node, f"{{{kept} }}")

    def _statements(self, block: Node) -> Iterator[Edit]:
        """An attribute goes along, or it would apply to the next statement."""
        for item in items(block):
            if self._only_prints(item.node):
                is_noted = item.attributes or _ABOUT_A_PRINT.match(syntax.text(item.first))
                start = replacing(item.first if is_noted else item.node).start
                yield Edit(start, item.node.end_byte)

    def _only_prints(self, node: Node | None, depth: int = 0) -> bool:
        """A print, a call of a printer, or an `if`, `for` or `match` around nothing else."""
        if node is None or depth > _DEEPEST_NESTING:
            return False
        inner: list[Node | None] = [item.node for item in items(node)]
        match node.type:
            case "macro_invocation":
                is_value = _macro_name(node) == "dbg" and syntax.text(node.next_sibling) != ";"
                is_print = _macro_name(node) in self._macros and not is_value
                return is_print and not _arguments(node, with_effects=True)
            case "call_expression":
                return self._calls_a_printer(node)
            case "if_expression" | "for_expression" | "match_expression":
                inner = [] if has_effects(_head(node)) else _branches(node)
            case "expression_statement" | "let_declaration" if _WRITES.fullmatch(_squeezed(node)):
                macros = (each for each in syntax.walk(node) if each.type == "macro_invocation")
                return all(len(_arguments(each, with_effects=True)) == 1 for each in macros)
            case "block":
                inner = [each for each in inner if not _is_plain_binding(each)]
            case "expression_statement" | "else_clause":
                pass
            case _:
                return False
        return bool(inner) and all(self._only_prints(each, depth + 1) for each in inner)

    def _has_a_print(self, body: Node | None) -> bool:
        return (
            any(_macro_name(node) in self._macros for node in syntax.walk(body)) if body else False
        )

    def _calls_a_printer(self, call: Node) -> bool:
        """`self.items.push(x)` is no call of the module's own `push`."""
        if self._hands_on_prints(call, "for_each"):
            return not has_effects(_field(call, "function"))
        own = _OWN_CALL.fullmatch(syntax.text(_field(call, "function")))
        return bool(own and own[1] in self._functions) and not has_effects(
            _field(call, "arguments")
        )

    def _hands_on_prints(self, call: Node, method: str) -> bool:
        arguments = _field(call, "arguments")
        if not arguments or syntax.text(_field(_field(call, "function"), "field")) != method:
            return False
        return any(self._only_prints(_field(each, "body")) for each in arguments.named_children)


def _head(branching: Node) -> Node | None:
    """What an `if`, `for` or `match` evaluates."""
    head = _field(branching, "condition") or _field(branching, "value")
    if head and head.type == "let_condition":
        return _field(head, "value")
    return None if _DEBUG_SWITCH.fullmatch(syntax.text(head)) else head


def _branches(branching: Node) -> list[Node | None]:
    if branching.type == "match_expression" and (body := _field(branching, "body")):
        arms = [arm.node for arm in items(body)]
        is_plain = not any(has_effects(_field(_field(arm, "pattern"), "condition")) for arm in arms)
        return [_field(arm, "value") for arm in arms] if is_plain else []
    blocks = (_field(branching, name) for name in ("consequence", "alternative", "body"))
    return [block for block in blocks if block]


def _unread_variables(root: Node) -> Iterator[Edit]:
    """Those that rustc does not call unused: `_name`, a log that is only added to, a closure.

    The last two cannot wait for rustc either, since a print may have given them their type.
    """
    mentions = defaultdict[str, list[Node]](list)
    for leaf in syntax.walk(root):
        if leaf.type.endswith("identifier") or leaf.type == "string_content":
            for word in re.findall(r"\w+", syntax.text(leaf)):
                mentions[word].append(leaf)
    for node in filter(_is_plain_binding, syntax.walk(root)):
        name, value = _name(node), _field(node, "value")
        if not (name.isidentifier() and node.parent and value):
            continue
        scope = range(node.end_byte, node.parent.end_byte)
        uses = [use for use in mentions[name] if use.start_byte in scope]
        is_new = re.fullmatch(r"(?:Vec|String)::new\(\)|vec!\[\]", _squeezed(value))
        additions = [found for use in uses if is_new and (found := _addition_to(use))]
        if len(additions) == len(uses):
            above = node.prev_named_sibling
            if above is None or above.type != "attribute_item":
                yield from map(replacing, [node, *additions])


def _addition_to(variable: Node) -> Node | None:
    """The statement `variable.push(...);`, if that is where it stands."""
    method = variable.parent
    call = method and method.parent
    statement = call and call.parent
    if statement is None or statement.type != "expression_statement":
        return None
    is_push = re.match(rf"{syntax.text(variable)}\.push(?:_str)?\(", _squeezed(statement))
    return statement if is_push and not has_effects(_field(call, "arguments")) else None


def _is_plain_binding(node: Node | None) -> bool:
    if node is None or node.type != "let_declaration":
        return False
    return not has_effects(_field(node, "value"), _field(node, "alternative"))


def _is_callable(node: Node) -> bool:
    value = _field(node, "value") if node.type == "let_declaration" else None
    return node.type == "function_item" or bool(value and value.type == "closure_expression")


def _body(function: Node) -> Node | None:
    """None if it returns something."""
    function = _field(function, "value") or function
    return None if _field(function, "return_type") else _field(function, "body")


def _forwards_to_print(node: Node) -> bool:
    rules = node.named_children[1:] if node.type == "macro_definition" else []
    return len(rules) == 1 and bool(_FORWARDS.fullmatch(_squeezed(rules[0])))


def _arguments(macro: Node, *, with_effects: bool = False) -> list[str]:
    groups: list[list[Node]] = [[]]
    for node in macro.children[-1].children[1:-1]:
        groups.append([]) if node.type == "," else groups[-1].append(node)
    values = (group[2:] if group[2:] and group[1].type == "=" else group for group in groups)
    text, offset = macro.text or b"", macro.start_byte
    return [
        text[value[0].start_byte - offset : value[-1].end_byte - offset].decode()
        for value in values
        if value and (not with_effects or has_effects(*value))
    ]


def _macro_name(node: Node) -> str:
    name = _field(node, "macro") if node.type == "macro_invocation" else None
    return syntax.text(name).rpartition("::")[2]


def _name(node: Node) -> str:
    return syntax.text(_field(node, "name") or _field(node, "pattern"))


def _field(node: Node | None, name: str) -> Node | None:
    return node and node.child_by_field_name(name)


def _squeezed(node: Node) -> str:
    return "".join(syntax.text(node).split())
