"""`solver status` with ten years of days, beside `python -c "import dagster"`, in one run.

Run it from the checkout with `.venv/bin/python -m benchmarks.status_speed`. It exits with status 1
if `solver status` is the slower one.
"""

import os
import statistics
import subprocess
import sys
import time

from benchmarks.workspaces import workspace
from solver_dagster.core.ledger.requests import Meter
from tests.world import World, days_ago

DAYS = 3653
RUNS = 15
BASELINE = "import dagster"


def count_requests(world: World) -> None:
    """`status` sums the requests of the ledger's whole life."""
    ledger, model = world.ledger, world.workspace.settings.model
    with ledger.atomic():
        for ago in range(1, DAYS):
            meter = Meter(model.provider, model.name, days_ago(ago))
            ledger.requests.add(meter, off_peak=False, requests=2, answered=2, input_tokens=1800)


def seconds_to_run(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> int:
    with workspace(published=DAYS, to_run=1) as world:
        count_requests(world)
        assert f"{DAYS} published" in world.solver("status").stdout
        status = "-m", "solver_dagster", "--workspace", world.root, "status"
        commands = {
            BASELINE: ("-c", BASELINE),
            "solver status": status,
            "solver status --json": (*status, "--json"),
        }
        turns = [
            {name: seconds_to_run(*command) for name, command in commands.items()}
            for _ in range(RUNS)
        ]
    medians = {name: statistics.median(turn[name] for turn in turns) for name in commands}
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores; medians of {RUNS}")
    for name, seconds in medians.items():
        print(f"{seconds:6.2f} s {seconds / medians[BASELINE]:6.2f}  {name}")
    return 0 if max(medians.values()) <= medians[BASELINE] else 1


if __name__ == "__main__":
    sys.exit(main())
