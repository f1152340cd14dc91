"""The baseline: checking one solution by running cargo over the whole solutions repository.

This is the gate of marcelomiyake/autonomous-rust-leetcode-solver-pipeline, which this project
succeeds, on a repository filled with the project's own sample solutions.
"""

import itertools
import os
import subprocess
import tempfile
import time
from pathlib import Path

from solver_dagster.core.config.checks import SandboxSettings
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems import samples

MANIFEST = '[package]\nname = "solutions"\nversion = "0.1.0"\nedition = "2024"\n'
LIBRARY = "#![forbid(unsafe_code)]\n#![allow(dead_code, clippy::ptr_arg)]\n\npub mod problems;\n"
SEQUENCE = (
    "cargo fmt --check",
    "cargo check --offline",
    "cargo test --offline",
    "cargo clippy --offline --all-targets -- -D warnings",
    "rustc --edition=2024 --crate-type=lib src/problems/problem_0000.rs --out-dir=target",
)


def time_cargo_sequence(modules: int) -> float:
    """Wall seconds for the whole sequence, from a cold build, with this many tested modules."""
    tools = Toolchain.find(Sandbox(SandboxSettings())).sysroot / "bin"
    environment = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "HOME": str(Path.home())}
    with tempfile.TemporaryDirectory(prefix="solver-baseline-") as folder:
        _write_repository(Path(folder), modules)
        started = time.perf_counter()
        for command in SEQUENCE:
            done = subprocess.run(
                command.split(), cwd=folder, env=environment, capture_output=True, timeout=1800
            )
            if done.returncode:
                raise RuntimeError(f"`{command}` failed:\n{(done.stdout + done.stderr).decode()}")
        return time.perf_counter() - started


def _write_repository(root: Path, modules: int) -> None:
    problems = root / "src" / "problems"
    problems.mkdir(parents=True)
    (root / "Cargo.toml").write_text(MANIFEST)
    (root / "src" / "lib.rs").write_text(LIBRARY)
    names = [f"problem_{number:04}" for number in range(modules)]
    (problems / "mod.rs").write_text("".join(f"pub mod {name};\n" for name in names))
    for name, sample in zip(names, itertools.cycle(samples.names()), strict=False):
        (problems / f"{name}.rs").write_text(samples.solution(sample))
