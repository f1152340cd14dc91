"""A candidate's own tests that fail although the judge accepted it: which inputs did they use?

If the solution is right on those by the reference, it is the test that expects a wrong value.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from solver_dagster.core import syntax
from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.core.syntax import Edit, apply_edits
from solver_dagster.core.templates import render
from solver_dagster.languages.rust import grammar, types
from solver_dagster.languages.rust.compiler import compile_crate
from solver_dagster.languages.rust.driver_build import Driver
from solver_dagster.languages.rust.gates.unit_tests import run_test_program
from solver_dagster.languages.rust.items import Item, test_only_items
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.problem import Problem, interface_of
from solver_dagster.problems.values import misfit

_MARKER = "recorded call: "
_MOST_INPUTS = 30


def inputs_of(
    toolchain: Toolchain,
    problem: Problem,
    source: str,
    edition: str,
    names: Collection[str],
    seconds: float,
) -> dict[str, list[list[Any]]]:
    """For each of these tests that calls the solution, what it is called with until it fails."""
    interface = interface_of(problem)
    recorder = render(
        "languages/rust/templates/recorded.rs.j2",
        interface=interface,
        marker=_MARKER,
        variable=types.variable,
        string_literal=grammar.string_literal,
    )
    others = {name for name, _ in _tests(source)} - set(names)
    recording = f"{_redirected(without_named_tests(source, others), interface)}\n{recorder}"
    found = {}
    with temporary_scratch() as scratch:
        flags = ["--test", "-Copt-level=0", "-orecording"]
        driver = Driver.of(toolchain)
        if compile_crate(driver, problem, recording, scratch, edition, flags).succeeded:
            for name in names:
                command = ["./recording", "--exact", name, "--nocapture"]
                printed = run_test_program(toolchain, scratch, command, seconds).stdout
                found[name] = _inputs(printed, interface)[-_MOST_INPUTS:]
    return {name: inputs for name, inputs in found.items() if inputs}


def without_named_tests(source: str, names: Collection[str]) -> str:
    """Helpers that only they used go with them, and so does a module that has no test left."""
    source = apply_edits(source, [item.removal for name, item in _tests(source) if name in names])
    while unused := [item.removal for item in _unused_helpers(source)]:
        source = apply_edits(source, unused)
    emptied = (
        item
        for item in test_only_items(grammar.parse(source))
        if item.node.type == "mod_item" and item.name in {name.split("::")[0] for name in names}
        if "#[test]" not in syntax.text(item.node)
    )
    return apply_edits(source, [item.removal for item in emptied])


def _unused_helpers(source: str) -> Iterator[Item]:
    for module in test_only_items(grammar.parse(source)):
        for item in module.members if module.node.type == "mod_item" else ():
            is_helper = item.node.type in ("function_item", "macro_definition")
            elsewhere = source.replace(syntax.text(item.node), "")
            if (
                is_helper
                and not item.is_test_only
                and not re.search(rf"\b{item.name}\b", elsewhere)
            ):
                yield item


def _tests(source: str) -> Iterator[tuple[str, Item]]:
    pending = [(item.name, item) for item in test_only_items(grammar.parse(source))]
    while pending:
        path, item = pending.pop()
        if "#[test]" in item.attributes:
            yield path, item
        elif item.node.type == "mod_item":
            pending += [(f"{path}::{member.name}", member) for member in item.members]


def _redirected(source: str, interface: Interface) -> str:
    """Make the tests call the recorder in place of the design class or the stub's function."""
    edits, encoded, call = [], source.encode(), f"::{interface.methods[0].name}"
    for item in test_only_items(grammar.parse(source)):
        imported_to = 0
        for node in syntax.walk(item.node):
            if node.type == "use_declaration":
                imported_to = node.end_byte
            is_a_use = not node.child_count and node.start_byte >= imported_to
            if not is_a_use or syntax.text(node) != interface.type_name:
                continue
            if interface.constructor or re.match(rf"{call}\b", encoded[node.end_byte :].decode()):
                has_path = encoded.endswith(b"::", 0, node.start_byte)
                path = f"{'' if has_path else 'crate::'}judge_recorded::Recorded"
                edits.append(Edit(node.start_byte, node.end_byte, path))
    return apply_edits(source, edits)


def _inputs(printed: str, interface: Interface) -> list[list[Any]]:
    """The test's own process printed these lines, so any that make no sense are passed over."""
    objects: dict[int, list[list[Any]]] = {}
    for line in printed.split("\n"):
        if line.startswith(_MARKER):
            with suppress(ValueError, TypeError):
                number, name, arguments = from_json(line.removeprefix(_MARKER), allow_inf_nan=False)
                calls, all_arguments = objects.setdefault(number, [[], []])
                calls.append(name)
                all_arguments.append(arguments)
    inputs = [each if interface.constructor else each[1][0] for each in objects.values()]
    return [args for args in inputs if not misfit(args, interface)]
