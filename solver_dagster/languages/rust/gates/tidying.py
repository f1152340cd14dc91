"""Mends what needs no model: formatting, Clippy's automatic fixes, and lints of mere style."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from solver_dagster.core import syntax
from solver_dagster.core.errors import BadInput
from solver_dagster.core.sandbox import Finished
from solver_dagster.core.syntax import Edit, apply_edits
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.language import Tidied
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.gates.clippy import Finding, lints_in, run_clippy
from solver_dagster.languages.rust.gates.scratch_crate import ScratchCrate, complaint
from solver_dagster.languages.rust.gates.unused import without_variable
from solver_dagster.languages.rust.items import Item, items

PRODUCT_TESTS = "judged"

# The stub fixes names, parameters and types, so no solution can avoid these.
_FORCED_LINTS = frozenset(
    {
        "clippy::needless_pass_by_value",
        "clippy::new_without_default",
        "clippy::ptr_arg",
        "clippy::should_implement_trait",
        "clippy::too_many_arguments",
        "clippy::upper_case_acronyms",
        "dead_code",
        "non_camel_case_types",
        "non_snake_case",
        "unused_variables",
    }
)
_STYLE_GROUPS = ("clippy::style", "clippy::complexity", "nonstandard_style")
_ROUNDS_OF_FIXES = 4
_ROUNDS = _ROUNDS_OF_FIXES + 2

_PASSES = 3  # One pass of rustfmt does not always reach its own fixed point.


@dataclass(frozen=True)
class _Inspected:
    """A formatted module, and what Clippy finds in it."""

    module: str
    format: Gate
    findings: list[Finding]

    @property
    def compiles(self) -> bool:
        return all(finding.lint for finding in self.findings)

    @property
    def clippy(self) -> Gate:
        if self.findings:
            return Gate.failed("clippy", "".join(finding.rendered for finding in self.findings))
        allowed = ", ".join(_allowed_lints(self.module))
        return Gate.passed("clippy", "no warnings" + (allowed and f"; allowed: {allowed}"))


def tidy(crate: ScratchCrate, module: str, is_acceptable: Callable[[str], bool]) -> Tidied:
    """Fixes are dropped if the module then does not compile, or is no longer acceptable."""
    current, may_fix = _inspect(crate, module), True
    if current.format.status == "failed" or not current.compiles:
        _check_rules(crate)
    for number in range(_ROUNDS):
        may_fix = may_fix and number < _ROUNDS_OF_FIXES
        edits = list(_mends(crate, current, may_fix)) if current.compiles else []
        if not edits:
            break
        mended = _inspect(crate, apply_edits(current.module, edits))
        if mended.compiles and is_acceptable(mended.module):
            current = mended
        elif may_fix:
            may_fix = False
        else:
            break
    report = "".join(f"{each.as_cargo_reports_it}\n" for each in current.findings if each.lint)
    return Tidied(current.module, current.format, current.clippy, report, current.compiles)


def product_tests(module: str) -> Item | None:
    found = (item for item in items(grammar.parse(module)) if item.node.type == "mod_item")
    return next((item for item in found if item.name == PRODUCT_TESTS), None)


def _inspect(crate: ScratchCrate, module: str) -> _Inspected:
    module, formatted = format_module(crate, module)
    return _Inspected(module, formatted, run_clippy(crate, module))


@cache
def _check_rules(crate: ScratchCrate) -> None:
    """A fault that an empty module has too is the destination's, and no repair would help."""
    empty = _inspect(crate, "//! Empty.\n")
    if empty.format.status == "failed" or not empty.compiles:
        said = empty.clippy.detail if empty.format.status == "passed" else empty.format.detail
        raise BadInput(
            f"Mend the rustfmt, Clippy or lint settings of the solutions repository:\n{said}",
            reason="bad_repository",
        )


def _mends(crate: ScratchCrate, current: _Inspected, may_fix: bool) -> Iterator[Edit]:
    tests = product_tests(current.module)
    own_bytes = tests.node.start_byte if tests else len(current.module.encode())
    fixes, allowed, allowed_in_tests = [], set(), set()
    for finding in current.findings:
        lint = finding.lint or ""
        if finding.offset is not None and finding.offset >= own_bytes:
            allowed_in_tests.add(lint)  # The product wrote these; no candidate could mend them.
        elif may_fix and lint == "unused_variables" and (fix := _unused(current, finding)):
            fixes.append(fix)
        elif lint in _FORCED_LINTS or finding.needs_newer_rust:
            allowed.add(lint)
        elif may_fix and finding.fix and max(edit.end for edit in finding.fix) <= own_bytes:
            fixes.append(finding.fix)
        elif _is_mere_style(crate, lint):
            allowed.add(lint)
    if allowed:
        gap = "\n" if current.module.startswith("#![") else "\n\n"
        yield Edit(0, 0, f"#![allow({', '.join(sorted(allowed))})]{gap}")
    if allowed_in_tests:
        yield Edit(own_bytes, own_bytes, f"#[allow({', '.join(sorted(allowed_in_tests))})]\n")
    yield from _without_overlaps(fixes)


def _unused(current: _Inspected, finding: Finding) -> tuple[Edit, ...]:
    return (
        ()
        if finding.offset is None
        else without_variable(grammar.parse(current.module), finding.offset)
    )


def _without_overlaps(fixes: Iterable[tuple[Edit, ...]]) -> list[Edit]:
    """A fix goes in whole or not at all. One that has to wait is found again in the next round."""
    taken: list[Edit] = []
    for fix in fixes:
        if not any(_collide(new, old) for new in fix for old in taken):
            taken += fix
    return taken


def _collide(one: Edit, other: Edit) -> bool:
    """Two removals may touch. Anything else could change what its neighbour means."""
    gap = max(one.start, other.start) - min(one.end, other.end)
    return gap < 0 or (gap == 0 and bool(one.replacement or other.replacement))


def _is_mere_style(crate: ScratchCrate, lint: str) -> bool:
    """Whether it is a lint of style that the repository does not ask for by name."""
    rules = " ".join([*crate.rules.lint_flags, *crate.rules.crate_attributes]).replace("-", "_")
    is_asked_for = lint in re.findall(r"[\w:]+", rules)
    return not is_asked_for and lint in lints_in(crate.toolchain, _STYLE_GROUPS)


def _allowed_lints(module: str) -> Iterator[str]:
    for node in grammar.parse(module).children:
        attribute = (
            "".join(syntax.text(node).split()) if node.type == "inner_attribute_item" else ""
        )
        if attribute.startswith("#![allow("):
            yield from attribute.removeprefix("#![allow(").rstrip(",)]").split(",")


def format_module(crate: ScratchCrate, module: str) -> tuple[str, Gate]:
    """The formatted module, and whether `cargo fmt --check` would accept it."""
    for _ in range(_PASSES):
        finished = rustfmt(crate, module)
        if not finished.succeeded:
            return module, Gate.failed("format", complaint("rustfmt", finished))
        if finished.stdout == module:
            return module, Gate.passed("format", "rustfmt changes nothing")
        module = finished.stdout
    return module, Gate.failed("format", "rustfmt keeps changing it; write it more simply")


def rustfmt(crate: ScratchCrate, module: str) -> Finished:
    flags = [f"--edition={crate.rules.edition}", "--config-path=rustfmt.toml"]
    with crate.holding(module) as folder:
        return crate.toolchain.run("rustfmt", flags, scratch=folder, stdin=module.encode())
