"""How often each line ran, from the counters that an instrumented program left."""

from collections.abc import Sequence
from pathlib import Path

from solver_dagster.core.errors import Unavailable
from solver_dagster.languages.rust.toolchain import Tool, Toolchain


def line_counts(
    toolchain: Toolchain, folder: Path, profiles: Sequence[str], program: str, source: str
) -> dict[int, int]:
    """For the lines of `source` that hold code. All three are named relative to `folder`."""
    _run(toolchain, "llvm-profdata", folder, "merge", "-sparse", *profiles, "-o", "merged")
    export = ("export", program, "--instr-profile=merged", "--format=lcov", source)
    return read_lcov(_run(toolchain, "llvm-cov", folder, *export))


def read_lcov(lcov: str) -> dict[int, int]:
    records = (line[3:].split(",") for line in lcov.splitlines() if line.startswith("DA:"))
    return {int(record[0]): int(record[1]) for record in records}


def _run(toolchain: Toolchain, tool: Tool, folder: Path, *args: str) -> str:
    finished = toolchain.run(tool, args, scratch=folder)
    if not finished.succeeded:
        raise Unavailable(
            f"Coverage could not be measured: {tool} {finished.ending}. "
            f"{finished.stderr.strip()[:500]}. Run `solver doctor` to check the tools",
            reason="coverage_unavailable",
        )
    return finished.stdout
