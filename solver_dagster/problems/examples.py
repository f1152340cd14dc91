"""A statement's examples as typed arguments and expected values."""

import itertools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from solver_dagster.core.text import split_mark
from solver_dagster.problems.interface import InPlace, Interface, Method, ValueType
from solver_dagster.problems.notation import (
    Digits,
    Unreadable,
    read_named_values,
    read_only_value,
    read_value,
)
from solver_dagster.problems.problem import Example
from solver_dagster.problems.values import INTEGER_RANGES, answer_fits, called_methods, misfit

_LABEL = re.compile(
    r'(?P<quoted>(?<!\\)"(?:[^"\\\n]|\\.)*")|'
    r"(?:^[ \t]*(?=\w+[ \t]*(?::|$))|\b(?=(?:Output|Explanation):))"
    r"(?P<label>(?i:input|output|explanation|constraints|note))\b[ \t]*:?"
    r"|^[ \t]*Example[ \t]*\d*[ \t]*:",
    re.MULTILINE,
)
_TYPED_LINE_BREAK = re.compile(r'(?P<quoted>"(?:[^"\\]|\\.)*+"?)|\\n')
_NODE = ValueType(kind="node")


@dataclass(frozen=True)
class Shown:
    """An example's input and output as they are written."""

    input: str
    output: str


def find_examples(plain_text: str) -> list[Shown]:
    """Each input with the output that follows it. Both page layouts read alike as plain text."""
    labels = [found for found in _LABEL.finditer(plain_text) if not found["quoted"]]
    ends = [label.start() for label in labels[1:]] + [len(plain_text)]
    sections = [
        ((label["label"] or "").lower(), plain_text[label.end() : end].strip())
        for label, end in zip(labels, ends, strict=False)
    ]
    return [
        Shown(given, answered)
        for (first, given), (second, answered) in itertools.pairwise(sections)
        if (first, second) == ("input", "output")
    ]


def refine(interface: Interface, shown: Sequence[Shown], statement: str) -> Interface:
    """Add what a stub cannot say: call names, nodes given by value, and "first k elements"."""
    if interface.constructor is not None:
        return _with_call_names(interface, shown, statement)
    for example in shown:
        try:
            interface = _with_shapes(interface, example)
        except Unreadable:
            continue
    return interface


def read_example(shown: Shown, interface: Interface) -> Example:
    """Raises `Unreadable` unless both sides fit the interface."""
    args = _arguments(shown.input, interface)
    if fault := misfit(args, interface):
        raise Unreadable(fault)
    expected = _expected(shown.output, args, interface)
    if not answer_fits(expected, args, interface):
        raise Unreadable(f"its output {shown.output[:40]!r} does not have the answer's type")
    return Example(args=args, expected=expected)


def read_input(text: str, interface: Interface) -> list[Any]:
    """One input as a person types it. Unlike an example's, it may have no remark after it."""
    # A shell leaves `\n` as it is.
    text = _TYPED_LINE_BREAK.sub(lambda found: found["quoted"] or "\n", split_mark(text)[1])
    values = read_named_values(text, remarks=False)
    args: list[Any] = _arguments(text, interface)
    if not (fault := misfit(args, interface)):
        return args
    if len(values) == 1 and text.lstrip().startswith("["):  # As a verdict shows it: in one list.
        listed: list[Any] = _arguments(text.strip(" \t\r\n,;")[1:-1], interface)
        if not misfit(listed, interface):
            return listed
    raise Unreadable(fault)


def write_input(args: Sequence[Any], interface: Interface) -> str:
    """As a statement writes it, which `read_input` reads."""
    values = [json.dumps(value, separators=(",", ":")) for value in args]
    if interface.constructor is not None:
        return "\n".join(values)
    names = [parameter.name.removeprefix("r#") for parameter in interface.methods[0].parameters]
    return ", ".join(f"{name} = {value}" for name, value in zip(names, values, strict=True))


def _with_call_names(interface: Interface, shown: Sequence[Shown], statement: str) -> Interface:
    """Snake case loses capitals (`get_url` may be `getURL`), so look for the real spelling."""
    assert interface.constructor is not None
    mentioned = re.findall(r"\b(\w+)\(", statement)
    called = [name for each in shown for name in re.findall(r'"(\w+)"', each.input.split("]")[0])]
    spellings = {_fold(name): name for name in mentioned + called[1:]}

    def respell(method: Method) -> Method:
        name = spellings.get(_fold(method.call_name), method.call_name)
        return method.model_copy(update={"call_name": name})

    constructor = interface.constructor
    if called and _fold(called[0]) == _fold(constructor.call_name):
        constructor = constructor.model_copy(update={"call_name": called[0]})
    methods = tuple(map(respell, interface.methods))
    return interface.model_copy(update={"methods": methods, "constructor": constructor})


def _with_shapes(interface: Interface, example: Shown) -> Interface:
    method = interface.methods[0]
    changed = [at for at, each in enumerate(method.parameters) if each.passing == "mut_ref"]
    if changed and method.returns == ValueType(kind="i32") and "[" in example.output:
        in_place = InPlace(parameter=changed[0], first_k=True)
        return interface.model_copy(update={"in_place": in_place})
    if not any(parameter.type.kind == "tree" for parameter in method.parameters):
        return interface
    parameters = tuple(
        parameter.model_copy(update={"type": _by_value(parameter.type, value)})
        for parameter, value in zip(method.parameters, _given(example.input, method), strict=False)
    )
    if len(parameters) != len(method.parameters):
        return interface
    returns = method.returns and _by_value(method.returns, read_value(example.output)[0])
    method = method.model_copy(update={"parameters": parameters, "returns": returns})
    return interface.model_copy(update={"methods": (method,)})


def _by_value(declared: ValueType, value: Any) -> ValueType:
    return _NODE if declared.kind == "tree" and isinstance(value, Digits) else declared


def _given(text: str, method: Method) -> list[Any]:
    """In the parameters' order. A statement's names often differ from the stub's."""
    named = read_named_values(text)
    by_name = {_fold(name): value for name, value in named if name}
    wanted = [_fold(parameter.name) for parameter in method.parameters]
    if len(named) == len(wanted) and sorted(by_name) == sorted(wanted):
        return [by_name[name] for name in wanted]
    return [value for _, value in named]


def _arguments(text: str, interface: Interface) -> Any:
    if interface.constructor is None:
        return _typed_call(_given(text, interface.methods[0]), interface.methods[0])
    parts = [value for _, value in read_named_values(text)]
    if len(parts) != 2 or not all(isinstance(part, list) for part in parts):
        return parts
    calls, arguments = parts
    methods = called_methods(calls, interface)
    if methods is None or len(methods) != len(arguments):
        return parts
    return [calls, [_typed_call(*call) for call in zip(arguments, methods, strict=True)]]


def _typed_call(values: Any, method: Method) -> Any:
    if not method.parameters and values in (None, [None]):
        return []
    if not isinstance(values, list) or len(values) != len(method.parameters):
        return values
    return [_typed(value, each.type) for value, each in zip(values, method.parameters, strict=True)]


def _expected(text: str, args: list[Any], interface: Interface) -> Any:
    if interface.in_place and interface.in_place.first_k:
        length = re.search(r"\d{1,9}", text.partition("[")[0])
        kept = read_value(text, max(text.find("["), 0))[0]
        kept = kept[: int(length[0])] if length and isinstance(kept, list) else kept
        return _typed(kept, interface.answer_type)
    value = read_only_value(text)
    if interface.constructor is None:
        return _typed(value, interface.answer_type)
    methods = called_methods(args[0], interface) or []
    if not isinstance(value, list) or len(value) != len(methods):
        return value
    return [_typed(each, method.returns) for each, method in zip(value, methods, strict=True)]


def _typed(value: Any, declared: ValueType | None) -> Any:
    """`value` as plain JSON data, in the form that its type has everywhere else."""
    kind = declared.kind if declared else None
    if isinstance(value, list):
        return [_typed(item, declared.item if declared else None) for item in value]
    if isinstance(value, Digits):
        if kind in ("i32", "u32") and re.fullmatch("[01]{32}", value.written):
            bits = int(value.written, 2)
            return bits if bits in INTEGER_RANGES[kind] else bits - 2**32
        return float(value) if kind == "f64" else int(value)
    if value is None and kind in ("tree", "list"):
        return []
    if isinstance(value, float) and kind in INTEGER_RANGES and value.is_integer():
        return int(value)
    return value


def _fold(name: str) -> str:
    return name.removeprefix("r#").replace("_", "").lower()
