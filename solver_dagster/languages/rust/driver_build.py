"""The driver, which loads a solution as a library. It is built once for each toolchain."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.languages.build_cache import cached_build
from solver_dagster.languages.rust.toolchain import Toolchain

# Optimised and without overflow checks, as on LeetCode. Both sides share one standard library.
FLAGS = ("-Copt-level=2", "-Cprefer-dynamic", "-Awarnings")

_SOURCES = Path(__file__).with_name("driver")
_SUPPORT = "libjudge_support.rlib"


@dataclass(frozen=True)
class Driver:
    toolchain: Toolchain
    folder: Path

    @staticmethod
    def of(toolchain: Toolchain) -> "Driver":
        """Build the driver, unless the toolchain's cache holds an intact one of these sources."""
        build = partial(_build, toolchain)
        return Driver(toolchain, cached_build(toolchain.cache, _SOURCES, FLAGS, build))

    @property
    def executable(self) -> Path:
        return self.folder / "driver"

    @property
    def support_library(self) -> Path:
        return self.folder / _SUPPORT


def _build(toolchain: Toolchain, folder: Path) -> None:
    libraries = toolchain.sysroot / "lib" / "rustlib" / toolchain.host / "lib"
    steps = (
        ["support/lib.rs", "--crate-type=rlib", "--crate-name=judge_support"],
        ["main.rs", "-odriver", f"--extern=judge_support={_SUPPORT}"],
    )
    flags = ["--edition=2024", *FLAGS, f"-Clink-arg=-Wl,-rpath,{libraries}"]
    with temporary_scratch() as scratch:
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
        for name in (_SUPPORT, "driver"):
            shutil.copy(scratch / name, folder)
