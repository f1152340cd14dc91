"""The second fence: keywords, paths, macros and attributes that a solution may not use.

The sandbox holds a candidate here, but a published module runs on its readers' machines.
"""

from collections.abc import Iterator
from typing import NamedTuple

from solver_dagster.core import syntax
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.allowed import ATTRIBUTES, MACROS, MODULES
from solver_dagster.languages.rust.tokens import OPENING, Tokens

_AFTER_UNSAFE = frozenset({"{", "(", "fn", "impl", "trait", "extern"})
_BEFORE_NEGATION = frozenset({"break", "else", "if", "in", "match", "mut", "return", "while"})


class _BannedUse(NamedTuple):
    line: int
    construct: str
    forbidden: bool


def find_banned(source: str) -> list[str]:
    """Each use of unsafe code or of files, the network, processes, the environment or sleep."""
    return [f"line {line}: {what} is forbidden" for line, what, banned in _scan(source) if banned]


def find_unlisted(source: str) -> list[str]:
    """Each construct that is not forbidden, and yet is not known to be harmless."""
    found = _scan(source)
    return [f"line {line}: {what} is not allowed" for line, what, banned in found if not banned]


def _scan(source: str) -> list[_BannedUse]:
    root = grammar.parse(source)
    tokens = Tokens(root)
    paths = _Paths(tokens)
    found = {*_keywords(tokens), *paths.findings(), *_macros(tokens), *_attributes(tokens)}
    found.update(_pasted(tokens))
    if root.has_error:
        unread = next((n for n in syntax.walk(root) if n.is_error or n.is_missing), root)
        found.add(_BannedUse(unread.start_point[0] + 1, "syntax that cannot be checked", False))
    return sorted(found)


def _keywords(tokens: Tokens) -> Iterator[_BannedUse]:
    for at, (text, line, _) in enumerate(tokens):
        following = tokens[at + 1].text
        if text == "unsafe" and following in _AFTER_UNSAFE:
            yield _BannedUse(line, "`unsafe`", True)
        elif text == "extern" and following == "crate":
            renames_std = tokens[at + 2].name == "std" and tokens[at + 3].text == "as"
            yield _BannedUse(line, f"`extern crate {tokens[at + 2].name}`", renames_std)
        elif text == "extern" and following in ('""', "{", "fn"):
            yield _BannedUse(line, "`extern`", True)
        elif text == "mod" and tokens[at + 2].text == ";":
            yield _BannedUse(line, f"the module file of `mod {following};`", True)
        elif text in ("unsafe", "extern"):
            yield _BannedUse(line, f"`{text}`", False)
        elif text != '""' and (text.startswith("#!") or '"' in text or "/*" in text):
            # A shebang or an odd repetition separator, which rustc and the parser read differently.
            yield _BannedUse(line, "syntax that cannot be checked", False)


class _Paths:
    """Follows paths into the modules of `MODULES`, through groups, renames and globs."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._imported = {"std": "std"}

    def findings(self) -> list[_BannedUse]:
        list(self._read())  # An import may come after its use, so first learn them all.
        return list(self._read())

    def _read(self) -> Iterator[_BannedUse]:
        groups = [""]
        reached = ""  # The path that ends at the last name, if it is one to follow.
        in_use = False
        for at, (text, _, _) in enumerate(self._tokens):
            before = self._tokens[at - 1].text
            parent = reached if before == "::" else groups[-1] if before in ("{", ",") else ""
            if text == "use" or text == ";":
                in_use = text == "use" and self._tokens[at + 1].text != "<"
            if text == "{":
                groups.append(parent)
            elif text == "}" and len(groups) > 1:
                groups.pop()
            if text != "::":
                reached = self._step(at, parent, in_use)
                yield from self._judge(at, parent, reached, in_use)

    def _step(self, at: int, parent: str, in_use: bool) -> str:
        name, following = self._tokens[at].name, self._tokens[at + 1].text
        if parent not in MODULES:
            path = self._imported.get(name, "")
            is_call = following == "(" and self._tokens[at - 1].text not in (".", "::", "fn")
            is_module = following == "::" and self._tokens[at + 2].text != "<"
            is_path = in_use or is_module or (is_call and path.count("::") == 2)
            return path if is_path else ""
        if name == "*":
            names = MODULES[parent].forbidden | ({"io", "thread"} if parent == "std" else set())
            self._imported.update({each: f"{parent}::{each}" for each in names})
        if name == "self":
            return parent
        return "" if name in ("{", "}") else f"{parent}::{name}"

    def _judge(self, at: int, parent: str, path: str, in_use: bool) -> Iterator[_BannedUse]:
        token, following = self._tokens[at], self._tokens[at + 1].text
        if in_use and following == "as" and (path == "std" or token.name in MACROS.forbidden):
            yield _BannedUse(token.line, f"renaming `{path or token.name}`", True)
        if in_use and path in MODULES and following != "::":
            alias = self._tokens[at + 2].name if following == "as" else path.rpartition("::")[2]
            self._imported.setdefault(alias, path)
        module, _, name = path.rpartition("::")
        if module in MODULES and name not in MODULES[module].allowed:
            is_chosen_by_macro = parent == "std" and name.startswith("$")
            forbidden = is_chosen_by_macro or name in MODULES[module].forbidden
            yield _BannedUse(token.line, f"`{path}`", forbidden)


def _is_macro_call(tokens: Tokens, at: int) -> bool:
    name = tokens[at].name
    return (
        tokens[at + 1].text == "!"
        and tokens[at + 2].text in OPENING
        and name.removeprefix("$").isidentifier()
        and name not in _BEFORE_NEGATION
    )


def _macros(tokens: Tokens) -> Iterator[_BannedUse]:
    own = {tokens[at + 2].name for at, token in enumerate(tokens) if token.text == "macro_rules"}
    for at, token in enumerate(tokens):
        if token.text == "macro_rules" and tokens[at + 2].name in MACROS.allowed:
            yield _BannedUse(token.line, f"redefining `{tokens[at + 2].name}!`", False)
        if not _is_macro_call(tokens, at) or token.name in MACROS.allowed:
            continue
        if token.name in MACROS.forbidden or token.name not in own:
            yield _BannedUse(token.line, f"`{token.name}!`", token.name in MACROS.forbidden)


def _attributes(tokens: Tokens) -> Iterator[_BannedUse]:
    read_to = 0
    for at, (_, line, _) in enumerate(tokens):
        opening = tokens.attribute_opening(at)
        if opening is None:
            continue
        name = tokens[opening + 1].name
        if name in ATTRIBUTES.allowed or tokens.texts(opening + 1, 4) == ["cfg", "(", "test", ")"]:
            continue
        named = {name}
        if name == "cfg_attr" and at >= read_to:
            read_to = tokens.end_of_group(opening)
            named = {tokens[inner].name for inner in range(opening, read_to)}
        forbidden = named & ATTRIBUTES.forbidden
        yield _BannedUse(line, f"the attribute `{min(forbidden, default=name)}`", bool(forbidden))


def _pasted(tokens: Tokens) -> Iterator[_BannedUse]:
    """A macro can join `std` or `env` to punctuation, and make what no single place spells out."""
    inside = list(_in_own_macros(tokens))
    if not any(_can_paste(tokens, at) for at in inside):
        return
    for at in inside:
        token = tokens[at]
        is_whole_path = tokens[at + 1].text == "::" and tokens[at + 2].name.isidentifier()
        is_dangerous = token.name in MACROS.forbidden or (token.name == "std" and not is_whole_path)
        if is_dangerous and tokens[at - 1].text not in (".", "$"):
            yield _BannedUse(
                token.line, f"handing `{token.name}` to a macro that builds code", True
            )


def _in_own_macros(tokens: Tokens) -> Iterator[int]:
    """The positions inside the source's own macro definitions, and inside calls to them."""
    own = {tokens[at + 2].name for at, token in enumerate(tokens) if token.text == "macro_rules"}
    may_be_renamed = {tokens[at + 1].name for at, token in enumerate(tokens) if token.text == "as"}
    standard = MACROS.allowed - own - may_be_renamed
    end = 0
    for at, token in enumerate(tokens):
        if at < end:
            yield at
        elif token.text == "macro_rules":
            end = tokens.end_of_group(at + 3)
        elif _is_macro_call(tokens, at) and token.name not in standard:
            end = tokens.end_of_group(at + 2)


def _can_paste(tokens: Tokens, at: int) -> bool:
    text, before = tokens[at].text, tokens[at - 1].text
    is_loose = text in ("::", "!") and not before.isidentifier()
    return is_loose or text in ("tt", "use", "extern")
