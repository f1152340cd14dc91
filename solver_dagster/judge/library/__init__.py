"""The exams that come with the package, so that well-known problems need no model.

Each is model-written data in `exams/NNNN-slug.py`, and has agreed with an independent accepted
solution (docs/accuracy.md). It runs only in the sandbox, and has to earn trust as any exam does.
A comment in it names each signature that it was written for, as `signature_lines` gives it.
"""

import logging
from pathlib import Path

from solver_dagster.problems.interface import Interface, Method, ValueType
from solver_dagster.problems.problem import Problem, interface_of

AUTHOR = "solver-dagster library"
"""Stands where the name of an exam's model would. No model's name has a space."""

FOLDER = Path(__file__).with_name("exams")

_SIGNATURE = "# Signature: "

logger = logging.getLogger(__name__)


def covers(problem: Problem) -> bool:
    return _path(problem).is_file()


def holds(problem: Problem, python_source: str) -> bool:
    """Whether this is the library's exam, also if it was read from a solutions repository."""
    return covers(problem) and _path(problem).read_text(encoding="utf-8") == python_source


def exam(problem: Problem) -> str | None:
    """The source of the problem's exam, unless there is none or the signature has changed."""
    if not covers(problem):
        return None
    source = _path(problem).read_text(encoding="utf-8")
    if not set(signature_lines(interface_of(problem))) <= set(source.splitlines()):
        logger.warning("%s: the library's exam is for another signature", problem.id)
        return None
    return source


def signature_lines(interface: Interface) -> list[str]:
    """What an exam depends on: the types, the calls of a design class, and where the answer is.

    An exam never sees the name of a function or a parameter, so those may change.
    """
    if interface.constructor:
        methods = [interface.constructor, *sorted(interface.methods, key=lambda it: it.call_name)]
        return [f"{_SIGNATURE}{method.call_name}{_types(method)}" for method in methods]
    line = _SIGNATURE + _types(interface.methods[0])
    if place := interface.in_place:
        line += f", changing argument {place.parameter + 1}"
    return [line]


def _path(problem: Problem) -> Path:
    return FOLDER / f"{problem.number or 0:04d}-{problem.slug}.py"


def _types(method: Method) -> str:
    taken = ", ".join(_written(parameter.type) for parameter in method.parameters)
    return f"({taken}) -> {_written(method.returns)}" if method.returns else f"({taken})"


def _written(found: ValueType) -> str:
    return f"{_written(found.item)}[]" if found.item else found.kind
