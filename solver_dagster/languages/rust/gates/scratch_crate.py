"""A crate of one module, with the destination's rules, for the tools to work on."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.core.sandbox import Finished, temporary_scratch
from solver_dagster.languages.rust.crate import CrateRules
from solver_dagster.languages.rust.toolchain import Tool, Toolchain

MODULE_PATH = "src/problems/solution.rs"
LIBRARY_PATH = "src/lib.rs"


@dataclass(frozen=True)
class ScratchCrate:
    """`rust_version` is the newest Rust that the code outside its tests may need."""

    toolchain: Toolchain
    rules: CrateRules
    rust_version: str | None = None

    @contextmanager
    def holding(self, module: str) -> Iterator[Path]:
        """A fresh folder each time: what one run leaves behind never meets another."""
        with temporary_scratch() as folder:
            self.write(module, folder)
            yield folder

    def write(self, module: str, folder: Path) -> None:
        library = ["//! One solution.", *self.rules.crate_attributes, "pub mod problems;"]
        # Its published name will differ, so the module must not be able to rely on this one.
        name = f"_{zlib.crc32(module.encode()):08x}"
        index = f'#[forbid(unsafe_code)]\n#[path = "solution.rs"]\npub mod {name};'
        files = {
            LIBRARY_PATH: "\n".join(library),
            "src/problems/mod.rs": f"//! One solution.\n{index}",
            MODULE_PATH: module,
            "rustfmt.toml": self.rules.rustfmt_toml or "",
            "clippy.toml": self.rules.clippy_toml or "",
        }
        (folder / MODULE_PATH).parent.mkdir(parents=True)
        for path, text in files.items():
            (folder / path).write_bytes(text.encode())

    def compile(self, tool: Tool, folder: Path, flags: Sequence[str]) -> Finished:
        crate = [LIBRARY_PATH, "--crate-name=solutions", f"--edition={self.rules.edition}"]
        return self.toolchain.run(tool, [*crate, *flags], scratch=folder)


def complaint(program: str, finished: Finished) -> str:
    """Why a run did not succeed, in the program's own words if it has any."""
    said = finished.stderr.strip()
    return said if said and not finished.limit else f"{program} {finished.ending}.\n{said}"
