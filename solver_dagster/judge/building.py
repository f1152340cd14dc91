"""Compiling: the driver once for each toolchain, and each solution as a library that it loads."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from solver_dagster.core.errors import ToolMissing, Unavailable
from solver_dagster.core.sandbox import Finished, temporary_scratch
from solver_dagster.core.templates import render
from solver_dagster.judge import shapes
from solver_dagster.judge.prelude import missing_definitions
from solver_dagster.languages.rust.syntax import string_literal
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems.problem import Problem

_SOURCES = Path(__file__).with_name("driver")
_SUPPORT = "libjudge_support.rlib"
_CHECKSUM = "sha256"
_LOCK_SECONDS = 600
# Optimised and without overflow checks, as on LeetCode. Both sides share one standard library.
_FLAGS = ("-Copt-level=2", "-Cprefer-dynamic", "-Awarnings")
_EDITIONS = ("2024", "2021")


@dataclass(frozen=True)
class Driver:
    toolchain: Toolchain
    folder: Path

    @staticmethod
    def of(toolchain: Toolchain) -> "Driver":
        """Builds it, unless this toolchain has built these very sources, and that is intact."""
        folder = toolchain.cache / f"judge-{_digest_of_sources()}"
        if not _is_intact(folder):
            try:
                with FileLock(folder.with_suffix(".lock"), timeout=_LOCK_SECONDS):
                    if not _is_intact(folder):
                        shutil.rmtree(folder, ignore_errors=True)
                        _build(toolchain, folder)
            except Timeout:
                raise Unavailable("Another process is still building the judge's driver") from None
        return Driver(toolchain, folder)

    @property
    def executable(self) -> Path:
        return self.folder / "driver"

    def compile(
        self,
        problem: Problem,
        source: str,
        scratch: Path,
        edition: str | None,
        flags: Sequence[str] = (),
    ) -> Finished:
        """Leaves the library in `scratch`. With no edition, a snippet may be of any recent one."""
        for name, text in crate_files(problem, source).items():
            (scratch / name).write_text(text, encoding="utf-8")
        newest, *older = [edition] if edition else _EDITIONS
        first = self._rustc(newest, scratch, flags)
        if first.succeeded or first.limit:
            return first
        retries = (self._rustc(each, scratch, flags) for each in older)
        return next((retry for retry in retries if retry.succeeded), first)

    def _rustc(self, edition: str, scratch: Path, flags: Sequence[str]) -> Finished:
        library = ["solution.rs", "--crate-type=cdylib", "-Ccodegen-units=1", *_FLAGS, *flags]
        support = f"--extern=judge_support={self.folder / _SUPPORT}"
        arguments = [*library, f"--edition={edition}", support]
        return self.toolchain.run("rustc", arguments, scratch=scratch, readable=[self.folder])


def crate_files(problem: Problem, source: str) -> dict[str, str]:
    """The solution's crate: its source, what LeetCode would add, and the calls into it."""
    interface = shapes.interface_of(problem)
    calls = render(
        "judge/templates/calls.rs.j2",
        interface=interface,
        names=[interface.type_name, *shapes.node_types(interface)],
        rust_type=shapes.rust_type,
        first_tree=shapes.first_tree,
        variable=shapes.variable,
        passed=shapes.passed,
        string_literal=string_literal,
    )
    crate = render(
        "judge/templates/crate.rs.j2",
        source=source,
        definitions=missing_definitions(problem, source),
    )
    return {"solution.rs": crate, "judge_calls.rs": calls}


@cache
def _digest_of_sources() -> str:
    digest = hashlib.sha256(repr((_FLAGS, _CHECKSUM)).encode())
    for path in sorted(_SOURCES.rglob("*.rs")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _build(toolchain: Toolchain, folder: Path) -> None:
    """The folder appears whole or not at all, so whoever sees it needs no lock."""
    libraries = toolchain.sysroot / "lib" / "rustlib" / toolchain.host / "lib"
    steps = (
        ["support/lib.rs", "--crate-type=rlib", "--crate-name=judge_support"],
        ["main.rs", "-odriver", f"--extern=judge_support={_SUPPORT}"],
    )
    flags = ["--edition=2024", *_FLAGS, f"-Clink-arg=-Wl,-rpath,{libraries}"]
    with temporary_scratch() as scratch, tempfile.TemporaryDirectory(dir=folder.parent) as draft:
        (scratch / "support").mkdir()
        for path in _SOURCES.rglob("*.rs"):
            shutil.copyfile(path, scratch / path.relative_to(_SOURCES))
        for step in steps:
            built = toolchain.run("rustc", [*step, *flags], scratch=scratch)
            if not built.succeeded:
                raise ToolMissing(
                    f"Rust {toolchain.version} cannot build the judge's driver (rustc "
                    f"{built.ending}: {built.stderr.strip()[:500]}). Install Rust with rustup"
                )
        whole = Path(draft, "whole")
        whole.mkdir()
        for name in (_SUPPORT, "driver"):
            shutil.copy(scratch / name, whole)
        (whole / _CHECKSUM).write_bytes(_checksum(whole))
        whole.rename(folder)


def _is_intact(folder: Path) -> bool:
    """A damaged driver would fail every solution."""
    try:
        is_unchanged = (folder / _CHECKSUM).read_bytes() == _checksum(folder)
    except OSError:
        return False
    return is_unchanged and os.access(folder / "driver", os.X_OK)


def _checksum(folder: Path) -> bytes:
    files = (folder / name for name in (_SUPPORT, "driver"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()
