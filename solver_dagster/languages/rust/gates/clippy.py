"""One Clippy run, as `cargo clippy --all-targets` would make it, and what it found."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import tomlkit

from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.core.syntax import Edit
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.gates.scratch_crate import (
    LIBRARY_PATH,
    MODULE_PATH,
    ScratchCrate,
)
from solver_dagster.languages.rust.items import test_only_items
from solver_dagster.languages.rust.toolchain import Toolchain

_TARGETS = ("--crate-type=lib", "--test")
_CARGO_CFGS = "--check-cfg=cfg(docsrs,test)"


@dataclass(frozen=True)
class Finding:
    """`lint` is None for a compile error. `offset` is None outside the module."""

    lint: str | None
    rendered: str
    offset: int | None = None
    fix: tuple[Edit, ...] = ()
    as_cargo_reports_it: str = ""
    needs_newer_rust: bool = False
    """The destination's Clippy asks for this, and one that knows of `rust_version` does not."""


def run_clippy(crate: ScratchCrate, module: str) -> list[Finding]:
    with ThreadPoolExecutor() as pool:
        library, tests = pool.map(
            _run_target, (_held_back(crate), crate), (module, module), _TARGETS
        )
    # Both targets report what lies outside the tests.
    found = {(finding.lint, finding.offset): finding for finding in library}
    in_tests = [
        range(item.first.start_byte, item.node.end_byte)
        for item in test_only_items(grammar.parse(module))
    ]
    for finding in tests:
        is_outside = finding.offset is not None and not any(
            finding.offset in each for each in in_tests
        )
        is_newer = (
            is_outside and bool(crate.rust_version) and (finding.lint or "").startswith("clippy::")
        )
        found.setdefault(
            (finding.lint, finding.offset), replace(finding, needs_newer_rust=is_newer)
        )
    return list(found.values())


def _held_back(crate: ScratchCrate) -> ScratchCrate:
    """With Clippy told of `rust_version`, unless the destination has it keep to an older one."""
    if crate.rust_version is None:
        return crate
    settings = tomlkit.parse(crate.rules.clippy_toml or "")
    versions = [crate.rust_version, *re.findall(r"^\d+\.\d+", str(settings.get("msrv")))]
    settings["msrv"] = min(versions, key=lambda version: [*map(int, version.split("."))])
    flags = (*crate.rules.lint_flags, "--force-warn=clippy::incompatible_msrv")
    rules = replace(crate.rules, clippy_toml=tomlkit.dumps(settings), lint_flags=flags)
    return replace(crate, rules=rules)


def _run_target(crate: ScratchCrate, module: str, target: str) -> list[Finding]:
    flags = [target, "--emit=metadata", "--error-format=json", _CARGO_CFGS]
    with crate.holding(module) as folder:
        finished = crate.compile("clippy-driver", folder, [*flags, *crate.rules.lint_flags])
    if finished.limit or finished.exit_code > 1:
        return [Finding(None, f"Clippy {finished.ending}")]
    messages = [json.loads(line) for line in finished.stderr.split("\n") if line.startswith("{")]
    findings = [_finding(message) for message in messages if _is_about_the_module(message)]
    if finished.succeeded or findings:
        return findings
    return [Finding(None, "".join(message["rendered"] for message in messages) or finished.stderr)]


def _is_about_the_module(message: dict[str, Any]) -> bool:
    """Not "2 warnings emitted", and not a remark on the destination's own attributes."""
    return any(
        span["is_primary"] and span["file_name"] != LIBRARY_PATH for span in message["spans"]
    )


def _finding(message: dict[str, Any]) -> Finding:
    code = message["code"]["code"] if message["code"] else ""
    offsets = [span["byte_start"] for span in _in_module(message) if span["is_primary"]]
    return Finding(
        lint=code if code.islower() else None,
        rendered=message["rendered"],
        offset=min(offsets, default=None),
        fix=tuple(
            Edit(span["byte_start"], span["byte_end"], span["suggested_replacement"])
            for span in next(filter(None, map(_machine_applicable, message["children"])), [])
        ),
        as_cargo_reports_it=json.dumps({"reason": "compiler-message", "message": message}),
    )


def _in_module(message: dict[str, Any]) -> list[dict[str, Any]]:
    return [span for span in message["spans"] if span["file_name"] == MODULE_PATH]


def _machine_applicable(advice: dict[str, Any]) -> list[dict[str, Any]]:
    spans = _in_module(advice)
    return [span for span in spans if span["suggestion_applicability"] == "MachineApplicable"]


@cache
def lints_in(toolchain: Toolchain, groups: tuple[str, ...]) -> frozenset[str]:
    """The members of lint groups such as `clippy::style`, as this Clippy has them."""
    with temporary_scratch() as scratch:
        listing = toolchain.run("clippy-driver", ["-Whelp"], scratch=scratch).stdout
    rows = [line.replace("-", "_").replace(",", "").split() for line in listing.splitlines()]
    return frozenset(lint for row in rows if row and row[0] in groups for lint in row[1:])
