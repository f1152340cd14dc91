"""What a folder of 10,000 files and 1 GB adds to a duty's run that changes one file.

    .venv/bin/python benchmarks/duty_folder.py

The run edits a file, runs a command, and is checked on a fresh copy. It alternates with the same
run in a folder that holds only that file. This exits with 1 if the large folder adds 2 seconds.
"""

import json
import os
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from solver_dagster.agents.duties.running import DutyWork
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.work.state import Intent

FILES, FILE_BYTES = 10_000, 100_000
ROUNDS = 5
TARGET_SECONDS = 2

DUTY = """bot = "clerk"
department = "{name}"
what = "Count on."
every = "1d"
produces = ["count.txt"]
protect = ["*.bin"]
checks = ["grep -q '[1-9]' count.txt"]
"""


def write_workspace(root: Path) -> None:
    (root / "solver.toml").write_text('[model]\nprovider = "replay"\n')
    (root / "duties").mkdir()
    for name in ("small", "large"):
        (root / "duties" / f"{name}.toml").write_text(DUTY.format(name=name))
        (root / "departments" / name).mkdir(parents=True)
        (root / "departments" / name / "count.txt").write_text("0\n")
        (replies := root / "replies" / "duties" / name).mkdir(parents=True)
        for run in range(1, ROUNDS + 2):
            edit = {"path": "count.txt", "old": str(run - 1), "new": str(run)}
            calls = [
                {"name": "edit_file", "arguments": edit},
                {"name": "run", "arguments": {"command": "cat count.txt"}},
            ]
            (replies / f"run-{run}-step-1.json").write_text(json.dumps({"tool_calls": calls}))
            (replies / f"run-{run}-step-2.md").write_text("Counted.")
    for number in range(FILES):
        path = root / "departments" / "large" / str(number // 100) / f"{number}.bin"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(os.urandom(FILE_BYTES))


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure(workspace: Workspace, name: str) -> tuple[float, float]:
    started, cpu = time.perf_counter(), cpu_seconds()
    run = DutyWork.open(workspace, name).run(Intent())
    assert run and run.verified and run.changed == ["count.txt"], run
    return time.perf_counter() - started, cpu_seconds() - cpu


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        write_workspace(Path(folder))
        workspace = Workspace.open(folder)
        measure(workspace, "small")  # Imports, and the ledger's tables.
        rounds = [[measure(workspace, name) for name in ("small", "large")] for _ in range(ROUNDS)]
        kept = (workspace.state / "changes" / "large").rglob("*")
        stored = sum(path.stat().st_size for path in kept if path.is_file())
    added = []
    for index, clock in enumerate(("Wall clock", "CPU time")):
        small, large = (statistics.median(pair[n][index] for pair in rounds) for n in (0, 1))
        worst = max(pair[1][index] for pair in rounds)
        added.append(large - small)
        print(
            f"{clock}: {small:.2f} s small, {large:.2f} s large (at worst {worst:.2f} s): "
            f"{large - small:.2f} s more, {large / small:.1f} times"
        )
    print(f"Stored: {stored // ROUNDS} bytes a run")
    return int(max(added) >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
