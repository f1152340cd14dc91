"""The bounds that a statement puts on its inputs, read from its constraints."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from math import inf
from typing import Literal

from solver_dagster.problems.interface import Interface
from solver_dagster.problems.problem import Problem
from solver_dagster.problems.quantities import CALLS, NUMBERS, Layout, Quantity, element_type
from solver_dagster.problems.relations import (
    Operation,
    Ranges,
    Relation,
    Term,
    narrow,
    quantities_in,
    span,
)
from solver_dagster.problems.sentences import MAX_SENTENCE_CHARACTERS

_MAX_LINES = 60
_MAX_READINGS = 16
_INDEXES = ("row", "col")
_HEADING = re.compile(r"^[^\w\n]*constraints[^\w\n]*$", re.MULTILINE | re.IGNORECASE)
_COMPARATOR = re.compile(r"(<=|>=|==|<|>|(?<!!)=)")
_OPERATORS: dict[type, Literal["+", "-", "*", "/"]] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
}
_TERM = r"(-?[\w.\[\]]+(?: ?[-+*^] ?[\w.\[\]]+)*)"
_RANGE = (
    rf"(?:in the range (?:of )?|between |in range )(?:\[{_TERM}, ?{_TERM}\]|{_TERM} and {_TERM})"
)
_AT_MOST = (
    r"(?:is less than or equal to|(?:does|will|do) ?(?:not|n't) exceed|won't exceed|is at most|<=)"
)
# Wordings, and the same in symbols. `nodes` and `calls` stand for their numbers.
_WORDINGS = [
    (rf".*\bnumber of (?:the )?nodes\b.*?{_RANGE}.*", r"\1\3 <= nodes.length <= \2\4"),
    (rf".*{_RANGE} nodes\b.*", r"\1\3 <= nodes.length <= \2\4"),
    (rf"the \w+ has {_RANGE} \w+", r"\1\3 <= nodes.length <= \2\4"),
    (r".*\bnumber of nodes in the \w+ is (\w+)", r"\1 == nodes.length"),
    (rf".*\b(?:at most|up to),? {_TERM} (?:total )?calls\b.*", r"calls.length <= \1"),
    (rf".*\bcalls\b.*{_RANGE}", r"calls.length <= \2\4"),
    (rf".*\bcalls\b.*{_AT_MOST} {_TERM}", r"calls.length <= \1"),
    (rf".*\bsum of (?:all )?([\w.\[\]]+) {_AT_MOST} {_TERM}", r"sum(\1) <= \2"),
    (rf"{_TERM} (?:is|will be) (?:an (?:\w+ )?integer )?{_RANGE}", r"\2\4 <= \1 <= \3\5"),
    (rf"{_TERM} has {_RANGE} [a-z ]*(?:letters|characters|elements)", r"\2\4 <= len(\1) <= \3\5"),
    (rf"{_TERM} has at most {_TERM} [a-z ]*(?:letters|characters|elements)", r"len(\1) <= \2"),
    (rf"{_TERM} and {_TERM} are (?:either )?0 or 1", r"0 <= \1, \2 <= 1"),
    (rf"{_TERM} (?:is|==) (?:either )?0(?:, \d)*,? or (\d)", r"0 <= \1 <= \2"),
]
_COLUMNS = re.compile(r"\b(\w+)(\[[a-z]\])? ==? \[([^\[\]]+)\]")
_LENGTH_IN_PROSE = re.compile(
    r"\b(\w+),? (?:each |both )?(?:of|with) (?:length|size) ([a-z])\b(?! ?[-+*])"
)
_GRID_IN_PROSE = re.compile(r"\b([a-z]) x ([a-z])((?: [\w-]+){1,5})")


@dataclass(frozen=True)
class Bounds:
    """`unread` has the constraints that are not among the relations, in lower case."""

    layout: Layout
    relations: tuple[Relation, ...]
    unread: tuple[str, ...]

    @cached_property
    def quantities(self) -> list[Quantity]:
        """Those of the input. A letter that the statement ties to nothing is not one."""
        found = (quantity for relation in self.relations for quantity in relation.quantities)
        return [quantity for quantity in dict.fromkeys(found) if quantity.name in self.layout.types]

    @cached_property
    def ranges(self) -> Ranges:
        """What each quantity can be in some input."""
        ranges: Ranges = {each: (0, inf) for each in self.quantities if "length" in each.measure}
        narrow(self.relations, ranges)
        return ranges

    def breach(self, extents: Ranges) -> str | None:
        """Which bound an input with these extents breaks, if any."""
        for quantity, (least, most) in extents.items():
            low, high = self.ranges.get(quantity, (-inf, inf))
            # The limit on calls is often one for each method.
            if least < low or (most > high and quantity.name != CALLS):
                return f"`{quantity}` is {most if most > high else least}, outside its bounds"
        for relation in self._between_quantities:
            if relation.is_broken(extents):
                names = " and ".join(f"`{each}`" for each in dict.fromkeys(relation.quantities))
                return f"it breaks the constraint on {names}"
        return None

    @cached_property
    def _between_quantities(self) -> list[Relation]:
        calls = Quantity(CALLS).length
        return [each for each in self.relations if each.quantities[1:] and each.smaller != calls]


def read_bounds(problem: Problem, interface: Interface) -> Bounds:
    """A constraint that an example breaks may have been misread, and counts as unread."""
    layout = Layout(interface)
    task, *rest = _HEADING.split(_plain(problem.statement), maxsplit=1)
    listed = re.split(r"\n[^\w\n]*follow[- ]?up", rest[0])[0] if rest else ""
    raw = [line.strip().removeprefix("- ").rstrip(" .") for line in listed.split("\n")]
    lines = [line for line in raw if 0 < len(line) <= MAX_SENTENCE_CHARACTERS][:_MAX_LINES]
    reader = _Reader(layout, f"{task}\n{listed}", lines)
    examples = [layout.named(example.args) for example in problem.examples]
    relations, unread = [], []
    for line in lines:
        read = list(reader.relations(line))
        kept = [
            relation
            for relation in read
            if not any(
                relation.is_broken(layout.extents(relation.quantities, each)) for each in examples
            )
        ]
        relations += kept
        if not read or kept != read:
            unread.append(line)
    return Bounds(layout, tuple(dict.fromkeys(_widest_on_calls(relations))), tuple(unread))


def _plain(statement: str) -> str:
    text = re.sub(r"\*\*|[`\\]", "", statement).lower().replace("≤", "<=").replace("≥", ">=")
    text = re.sub(r"\u00d7|(?<=\d) ?x ?(?=10\^)", "*", text.replace("\u2212", "-"))
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)


def _widest_on_calls(relations: list[Relation]) -> list[Relation]:
    """Beside a limit for all calls, a lower one is for one method."""
    limits = [each for each in relations if each.smaller == Quantity(CALLS).length]
    limits.sort(key=lambda limit: span(limit.larger, {})[1])
    return [each for each in relations if each not in limits[:-1]]


def _key(name: str) -> str:
    """`numCourses` is the stub's `num_courses`, and `x_j` is `x_i`."""
    return re.sub(r"_j$", "_i", name.lower().removeprefix("r#")).replace("_", "")


class _Reader:
    """Knows what each name in the constraints stands for. One name can stand for several things."""

    def __init__(self, layout: Layout, statement: str, lines: list[str]) -> None:
        self._layout = layout
        self._names: dict[str, list[Quantity]] = {}
        for name in layout.types:
            place = Quantity(name, (None,) if name.endswith("()") and name != CALLS else ())
            self._names.setdefault(_key(name.removesuffix("()")), []).append(place)
        linked = [place for place, found in layout.places() if found.kind in ("tree", "list")]
        self._names.setdefault("nodes", linked)
        self._name_columns(statement)
        for line in lines:
            self._name_sizes(line)
        self._name_sizes_in_prose(statement)

    def relations(self, line: str) -> Iterator[Relation]:
        for terms, comparators in self._chains(line):
            for (lefts, rights), comparator in zip(pairwise(terms), comparators, strict=True):
                for left, right in _pairs(lefts, rights):
                    yield from self._related(left, comparator, right)

    def _related(self, left: Term, comparator: str, right: Term) -> Iterator[Relation]:
        quantities = [*quantities_in(left), *quantities_in(right)]
        if left == right or not quantities:
            return
        types = (self._layout.type_of(each) for each in quantities if each.measure == "value")
        gap = int(comparator in "<>" and not any(each and each.kind == "f64" for each in types))
        if comparator not in (">", ">="):
            yield Relation(left, right, gap)
        if comparator not in ("<", "<="):
            yield Relation(right, left, gap)

    def _chains(self, line: str) -> list[tuple[list[list[Term]], list[str]]]:
        for wording, symbols in _WORDINGS:
            if found := re.fullmatch(wording, line):
                line = found.expand(symbols.replace("nodes.length", self._node_counts(line)))
                break
        with suppress(SyntaxError, ValueError, RecursionError, OverflowError):
            parts = [_COMPARATOR.split(part) for part in re.split(r",? and |;|&&", line)]
            return [([self._terms(text) for text in part[::2]], part[1::2]) for part in parts]
        return []

    def _node_counts(self, line: str) -> str:
        """A sentence that names some of the trees or lists bounds only those."""
        names = (word for word in re.findall(r"\w+", line) if word != "nodes")
        return ", ".join(f"{name}.length" for name in names if self._linked(name)) or "nodes.length"

    def _linked(self, name: str) -> list[Quantity]:
        return [each for each in self._names.get(_key(name), []) if each in self._names["nodes"]]

    def _terms(self, text: str) -> list[Term]:
        written = re.sub(r"\.(?:size|length)\(\)", ".length", text.strip().replace("^", "**"))
        written = re.sub(r"\b(\d+)([a-z])\b", r"\1*\2", written)
        # `from` and `in` are names here.
        written = re.sub(r"\b(from|in|is|del|class)\b", r"\1_", written)
        with warnings.catch_warnings(action="ignore"):  # Python warns of what is only prose.
            tree = ast.parse(written, mode="eval").body
        if any(isinstance(node, ast.BoolOp | ast.Compare | ast.IfExp) for node in ast.walk(tree)):
            raise ValueError("a condition")
        listed = tree.elts if isinstance(tree, ast.Tuple) else [tree]
        return [term for node in listed for term in self._read(node)[:_MAX_READINGS]]

    def _read(self, node: ast.expr) -> list[Term]:
        """Its readings as a number; none for what is not understood."""
        match node:
            case ast.Constant(value=int() | float() as number):
                return [int(number) if number == int(number) else number]
            case ast.UnaryOp(op=ast.USub()):
                return _combined("-", [0], self._read(node.operand))
            case ast.BinOp(op=ast.Pow()):
                return _power(self._read(node.left), self._read(node.right))
            case ast.BinOp() if type(node.op) in _OPERATORS:
                left, right = self._read(node.left), self._read(node.right)
                return _combined(_OPERATORS[type(node.op)], left, right)
            case ast.Call(func=ast.Name(id="min"), args=[first, second]):
                return _combined("min", self._read(first), self._read(second))
            case ast.Call(func=ast.Name(id="sum" | "max" as function), args=[inner]):
                return self._over_all(function, inner)
            case ast.Call(func=ast.Name(id="len"), args=[inner]) | ast.Attribute(inner, "length"):
                return [_length(each) for each in self._places(inner) if self._has_elements(each)]
            case ast.Attribute(ast.Name(id=name), "val"):
                owner = "nodes" if name in ("node", "treenode", "listnode") else name
                return [place.element() for place in self._linked(owner)]
            case ast.Name(id=name) if _key(name) not in self._names:
                return [Quantity(f"?{_key(name)}")]
        return [place for place in self._places(node) if self._is_number(place)]

    def _over_all(self, function: str, inner: ast.expr) -> list[Term]:
        """What bounds the greatest of a list bounds each of them."""
        found = [*self._read(inner), *(place.element() for place in self._places(inner))]
        plural = [
            each
            for each in found
            if isinstance(each, Quantity) and each.is_plural and self._is_number(each)
        ]
        if function == "max":
            return [*plural]
        return [
            each._replace(measure="sum" if each.measure == "value" else "total length")
            for each in plural
        ]

    def _places(self, node: ast.expr) -> list[Quantity]:
        match node:
            case ast.Name(id=name):
                return self._names.get(_key(name), [])
            case ast.Subscript(inner, ast.Name(id=index)) if len(index) == 1 or index in _INDEXES:
                return [each.element() for each in self._places(inner) if self._has_elements(each)]
            case ast.Subscript(inner, ast.Constant(value=int(column))):
                places = filter(self._has_elements, self._places(inner))
                return [place.element(column) for place in places]
        return []

    def _is_number(self, quantity: Quantity) -> bool:
        found = self._layout.type_of(quantity)
        return quantity.measure != "value" or (found is not None and found.kind in NUMBERS)

    def _has_elements(self, place: Quantity) -> bool:
        found = self._layout.type_of(place) if place.measure == "value" else None
        return found is not None and element_type(found) is not None

    def _name_columns(self, statement: str) -> None:
        """`edges[i] = [u_i, v_i]`, unless rows come in several forms."""
        forms: dict[Quantity, set[tuple[str, ...]]] = {}
        for name, each, columns in _COLUMNS.findall(statement):
            names = tuple(_key(column.strip()) for column in columns.split(","))
            for place in self._names.get(_key(name), []):
                if any(column.isidentifier() for column in names):
                    forms.setdefault(place.element() if each else place, set()).add(names)
        taken = set(self._names)
        for row, (names, *others) in forms.items():
            if not others and all(map(str.isidentifier, names)) and self._has_elements(row):
                for index, name in enumerate(names):
                    if name not in taken:
                        self._names.setdefault(name, []).append(row.element(index))

    def _name_sizes(self, line: str) -> None:
        """`n == nums.length`."""
        for terms, comparators in self._chains(line):
            for pair, comparator in zip(pairwise(terms), comparators, strict=True):
                for letter, size in (pair, pair[::-1]) if comparator in "==" else ():
                    match letter, size:
                        case [Quantity(name=name)], [Quantity(measure="length") as length, *_]:
                            if name.startswith("?"):
                                self._names.setdefault(name[1:], [length])

    def _name_sizes_in_prose(self, statement: str) -> None:
        for name, letter in _LENGTH_IN_PROSE.findall(statement):
            for place in filter(self._has_elements, self._names.get(_key(name), [])):
                self._names.setdefault(letter, [place.length])
        for rows, columns, words in _GRID_IN_PROSE.findall(statement):
            for place in (each for word in words.split() for each in self._names.get(word, [])):
                if self._has_elements(place.element()):
                    self._names.setdefault(rows, [place.length])
                    self._names.setdefault(columns, [place.element().length])


def _pairs(lefts: list[Term], rights: list[Term]) -> list[tuple[Term, Term]]:
    """Where two arguments name their columns alike, `start_i < end_i` is about each by itself."""
    pairs = list(product(lefts, rights))
    within = [
        (left, right)
        for left, right in pairs
        if isinstance(left, Quantity) and isinstance(right, Quantity)
        if left.name == right.name and left.is_plural and right.is_plural
    ]
    return [*within] if within else pairs


def _length(place: Quantity) -> Quantity:
    """`grid[0].length` speaks of all rows."""
    return Quantity(place.name, (None,), "length") if place.path == (0,) else place.length


def _combined(
    operator: Literal["+", "-", "*", "/", "min"], lefts: list[Term], rights: list[Term]
) -> list[Term]:
    """Not with two lists of values, which would have to be taken element by element."""
    terms: list[Term] = []
    for left, right in product(lefts[:_MAX_READINGS], rights[:_MAX_READINGS]):
        term = Operation(operator, left, right)
        quantities = list(quantities_in(term))
        if not quantities:
            terms += [low for low, high in [span(term, {})] if low == high]
        elif sum(each.is_plural and each.measure == "value" for each in quantities) < 2:
            terms.append(term)
    return terms


def _power(bases: list[Term], exponents: list[Term]) -> list[Term]:
    match bases, exponents:
        case [int(base)], [int(exponent)] if abs(base) <= 10 and abs(exponent) <= 64:
            return [base**exponent] if base else []
        case _, [2]:
            return _combined("*", bases[:1], bases[:1])
    return []
