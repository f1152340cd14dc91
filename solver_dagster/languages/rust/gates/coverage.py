"""Line coverage of a solution, from the counters that its test run left."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from solver_dagster.languages.gate import Gate
from solver_dagster.languages.rust import syntax
from solver_dagster.languages.rust.gates.scratch_crate import MODULE_PATH
from solver_dagster.languages.rust.items import test_only_items
from solver_dagster.languages.rust.profiles import line_counts, read_lcov
from solver_dagster.languages.rust.toolchain import Toolchain

TEST_PROGRAM = "tests"
PROFILE = "tests.profraw"


@dataclass(frozen=True)
class Coverage:
    """How often each line that holds code was run."""

    hits: Mapping[int, int]

    @classmethod
    def from_lcov(cls, lcov: str) -> "Coverage":
        return cls(read_lcov(lcov))

    @property
    def covered(self) -> int:
        return sum(count > 0 for count in self.hits.values())

    @property
    def percent(self) -> float:
        return 100 * self.covered / len(self.hits) if self.hits else 0.0

    def lcov(self, path: str = MODULE_PATH, lines_above: int = 0) -> str:
        records = [f"DA:{line + lines_above},{count}" for line, count in sorted(self.hits.items())]
        totals = [f"LF:{len(self.hits)}", f"LH:{self.covered}"]
        return "\n".join([f"SF:{path}", *records, *totals, "end_of_record", ""])

    def gate(self, minimum: float) -> Gate:
        figure = f"{self.percent:.1f}% ({self.covered} of {len(self.hits)} lines)"
        if self.percent >= minimum:
            return Gate.passed("coverage", f"{figure}; {minimum:g}% is needed")
        missed = _ranges(sorted(line for line, count in self.hits.items() if not count))
        return Gate.failed(
            "coverage",
            f"The tests run {figure}, and {minimum:g}% is needed. Add tests that reach these "
            f"lines, or remove them: {missed}",
        )


def measure(toolchain: Toolchain, folder: Path, module: str, uncounted_lines: Set[int]) -> Coverage:
    """Tests always run, so their own lines would only flatter the figure, and are left out."""
    counts = line_counts(toolchain, folder, [PROFILE], TEST_PROGRAM, MODULE_PATH)
    tests = {line for item in test_only_items(syntax.parse(module)) for line in item.lines}
    left_out = tests | uncounted_lines
    return Coverage({line: count for line, count in counts.items() if line not in left_out})


def _ranges(lines: list[int]) -> str:
    runs = groupby(enumerate(lines), key=lambda numbered: numbered[1] - numbered[0])
    spans = ([line for _, line in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)
