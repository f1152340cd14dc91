"""Whether code can be left out without changing what the rest does."""

import re
from itertools import pairwise

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.languages.rust.tokens import Tokens

_HARMLESS_CALLS = frozenset(
    """Ok Some abs as_bytes as_micros as_millis as_ref as_secs_f64 as_str borrow bytes chars clone
    cloned collect contains contains_key copied count default elapsed enumerate filter first format
    from get is_empty is_none is_some iter join keys last len map max min new now peek pow repeat
    rev sum to_owned to_string to_vec unwrap unwrap_or values vec with_capacity
    """.split()  # noqa: SIM905
)
_EFFECTS = frozenset(
    {"=", "mut", "?", "return", "break", "continue"}
    | {f"{operator}=" for operator in ("+", "-", "*", "/", "%", "^", "&", "|", "<<", ">>")}
)


def has_effects(*nodes: Node | None) -> bool:
    """True where in doubt, as for a call of anything unknown, or of the module's own `get`."""
    given = [node for node in nodes if node is not None]
    texts = [token.text for node in given for token in Tokens(node)]
    called = {
        name for name, after in pairwise(texts) if name.isidentifier() and after in ("(", "!")
    }
    if not _EFFECTS.isdisjoint(texts) or not called <= _HARMLESS_CALLS:
        return True
    called -= {"new", "default"}
    return bool(called) and not called.isdisjoint(_own_functions(given[0]))


def _own_functions(node: Node) -> list[str]:
    while node.parent is not None:
        node = node.parent
    found = re.findall(r"\bfn\s+(\w+)|\b(\w+)\s*=\s*(?:move\s*)?\|", syntax.text(node))
    return [function or closure for function, closure in found]
