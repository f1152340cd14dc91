"""The driver, which loads a solution as a library. It is built once for each toolchain."""

import hashlib
import os
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from solver_dagster.core.errors import ToolMissing, Unavailable
from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.languages.rust.toolchain import Toolchain

# Optimised and without overflow checks, as on LeetCode. Both sides share one standard library.
FLAGS = ("-Copt-level=2", "-Cprefer-dynamic", "-Awarnings")

_SOURCES = Path(__file__).with_name("driver")
_SUPPORT = "libjudge_support.rlib"
_CHECKSUM = "sha256"
_LOCK_SECONDS = 600


@dataclass(frozen=True)
class Driver:
    toolchain: Toolchain
    folder: Path

    @staticmethod
    def of(toolchain: Toolchain) -> "Driver":
        """Build the driver, unless the toolchain's cache holds an intact one of these sources."""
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

    @property
    def support_library(self) -> Path:
        return self.folder / _SUPPORT


@cache
def _digest_of_sources() -> str:
    digest = hashlib.sha256(repr((FLAGS, _CHECKSUM)).encode())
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
    flags = ["--edition=2024", *FLAGS, f"-Clink-arg=-Wl,-rpath,{libraries}"]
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
