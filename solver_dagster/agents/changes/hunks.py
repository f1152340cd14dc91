"""Where two texts differ, by git: difflib takes quadratic time on a table with many changes."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from solver_dagster.core.sandbox import temporary_scratch

_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def hunks(old: str, new: str, context: int = 3) -> str:
    """A unified diff without the lines that name the files."""
    options = ["--no-index", "--no-color", "--no-ext-diff", "--text", f"--unified={context}"]
    with temporary_scratch() as scratch:
        Path(scratch, "old").write_text(old, encoding="utf-8")
        Path(scratch, "new").write_text(new, encoding="utf-8")
        output = subprocess.run(
            ["git", "diff", *options, "old", "new"],
            cwd=scratch,
            env={"PATH": os.environ.get("PATH", os.defpath)},
            capture_output=True,
            check=False,
        ).stdout.decode(errors="replace")
    return output[output.find("\n@@") + 1 :]


def changed_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    """For each place that differs, the indices of its lines in `old` and in `new`."""

    def indices(start: str, length: str) -> range:
        return range(int(start) - 1, int(start) - 1 + int(length or 1))

    if old != new:
        before, after = ("".join(f"{line}\n" for line in lines) for lines in (old, new))
        for header in _HEADER.findall(hunks(before, after, context=0)):
            yield indices(*header[:2]), indices(*header[2:])
