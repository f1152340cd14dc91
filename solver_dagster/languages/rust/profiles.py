"""How often each line ran, from the counters that an instrumented program left."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from solver_dagster.core.errors import Unavailable
from solver_dagster.languages.coverage import Coverage
from solver_dagster.languages.rust.toolchain import Tool, Toolchain


def line_counts(
    toolchain: Toolchain, folder: Path, profiles: Sequence[str], program: str, source: str
) -> Mapping[int, int]:
    """For each line of `source` that holds code. All paths are relative to `folder`."""
    _run(toolchain, "llvm-profdata", folder, "merge", "-sparse", *profiles, "-o", "merged")
    export = ("export", program, "--instr-profile=merged", "--format=lcov", source)
    return Coverage.from_lcov(source, _run(toolchain, "llvm-cov", folder, *export)).hits


def _run(toolchain: Toolchain, tool: Tool, folder: Path, *args: str) -> str:
    finished = toolchain.run(tool, args, scratch=folder)
    if not finished.succeeded:
        raise Unavailable(
            f"Coverage could not be measured: {tool} {finished.ending}. "
            f"{finished.stderr.strip()[:500]}. Run `solver doctor` to check the tools",
            reason="coverage_unavailable",
        )
    return finished.stdout
