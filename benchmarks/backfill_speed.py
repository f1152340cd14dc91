"""A day in a 30-day `solver backfill`, beside the cargo baseline, in one run.

Run it from the checkout with `.venv/bin/python -m benchmarks.backfill_speed`. It exits with status
1 unless a day is 3.5 times faster than the baseline at 300 modules and makes two model requests.
"""

import os
import statistics
import sys
from collections import Counter

from benchmarks.cargo_baseline import time_cargo_sequence
from benchmarks.metering import backfill
from benchmarks.workspaces import workspace
from solver_dagster.host.instance import open_instance
from tests.world import World

DAYS = 30
MODULES = (300, 1)
BASELINE_RUNS = 2  # Before the backfill, and as many after it.
TARGET_RATIO = 3.5
TARGET_REQUESTS = 2


def time_baselines() -> list[tuple[int, float]]:
    return [(size, time_cargo_sequence(size)) for size in MODULES * BASELINE_RUNS]


def seconds_by_step(world: World) -> Counter[str]:
    """As Dagster recorded them, for the average day."""
    seconds: Counter[str] = Counter()
    with open_instance(world.workspace) as instance:
        for run in instance.get_runs():
            for step in instance.get_run_step_stats(run.run_id):
                seconds[step.step_key] += (step.end_time - step.start_time) / DAYS
    return seconds


def main() -> int:
    with workspace(to_run=1) as warm_up:  # The judge's driver is built once for each toolchain.
        backfill(warm_up, 0, 1, sample_memory=False)
    baselines = time_baselines()
    with workspace(to_run=DAYS) as world:
        days = backfill(world, DAYS - 1, DAYS, sample_memory=False)
        requests, steps = len(world.requests) / DAYS, seconds_by_step(world)
    baselines += time_baselines()

    day = statistics.mean(each.seconds for each in days)
    cpu = statistics.mean(each.cpu_seconds for each in days)
    print(f"Load average {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")
    print(f"{day:6.2f} s  a day, with its share of start-up ({cpu:.2f} s of CPU time)")
    ratios = {}
    for size in MODULES:
        times = [seconds for modules, seconds in baselines if modules == size]
        ratios[size] = statistics.median(times) / day
        print(
            f"{statistics.median(times):6.2f} s  cargo sequence, {size} modules "
            f"({min(times):.2f} to {max(times):.2f} s): {ratios[size]:.2f} times a day"
        )
    print(f"{requests:6.2f}    model requests a day\n\nA day's steps:")
    for name, seconds in [*steps.items(), ("start-up, and between steps", day - steps.total())]:
        print(f"{seconds:6.2f} s  {name}")
    return 0 if ratios[max(MODULES)] >= TARGET_RATIO and requests == TARGET_REQUESTS else 1


if __name__ == "__main__":
    sys.exit(main())
