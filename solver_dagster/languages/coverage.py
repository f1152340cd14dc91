"""Line coverage of a solution, and the gate on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from solver_dagster.languages.gate import Gate


@dataclass(frozen=True)
class Coverage:
    """How often each line that holds code was run, in the file at `path`."""

    path: str
    hits: Mapping[int, int]
    mend: str = "Add tests that reach these lines, or remove them"

    @classmethod
    def from_lcov(cls, path: str, lcov: str) -> "Coverage":
        records = (line[3:].split(",") for line in lcov.splitlines() if line.startswith("DA:"))
        return cls(path, {int(record[0]): int(record[1]) for record in records})

    @property
    def covered(self) -> int:
        return sum(count > 0 for count in self.hits.values())

    @property
    def percent(self) -> float:
        return 100 * self.covered / len(self.hits) if self.hits else 0.0

    def lcov(self, lines_above: int = 0) -> str:
        records = [f"DA:{line + lines_above},{count}" for line, count in sorted(self.hits.items())]
        totals = [f"LF:{len(self.hits)}", f"LH:{self.covered}"]
        return "\n".join([f"SF:{self.path}", *records, *totals, "end_of_record", ""])

    def gate(self, minimum: float) -> Gate:
        figure = f"{self.percent:.1f}% ({self.covered} of {len(self.hits)} lines)"
        if self.percent >= minimum:
            return Gate.passed("coverage", f"{figure}; {minimum:g}% is needed")
        missed = _ranges(sorted(line for line, count in self.hits.items() if not count))
        return Gate.failed(
            "coverage",
            f"The tests run {figure}, and {minimum:g}% is needed. {self.mend}: {missed}",
        )


def _ranges(lines: list[int]) -> str:
    runs = groupby(enumerate(lines), key=lambda numbered: numbered[1] - numbered[0])
    spans = ([line for _, line in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)
