"""The memory of a 365-day `solver backfill`.

Run it from the checkout with `.venv/bin/python -m benchmarks.backfill_memory [DAYS]`. It exits with
status 1 unless the peak is under 1 GB, and the program's own is at most a tenth higher on the last
day than on the 36th.
"""

import os
import statistics
import sys

from benchmarks.metering import MB, backfill
from benchmarks.workspaces import workspace

LIMIT_BYTES = 1000 * MB
FLAT_RATIO = 1.1
DAYS_A_ROW = 36  # Each of the sample problems three times.


def main(count: int = 365) -> int:
    with workspace(to_run=count) as world:
        days = backfill(world, count - 1, count, sample_memory=True)
    print(f"Load average {os.getloadavg()[2]:.1f} on {os.cpu_count()} cores")
    print("to day  program MB  with tools MB  seconds a day  CPU seconds a day")
    rows = [days[start : start + DAYS_A_ROW] for start in range(0, count, DAYS_A_ROW)]
    done = 0
    for row in rows:
        done += len(row)
        print(
            f"{done:6}  {row[-1].own_bytes / MB:10.0f}  "
            f"{max(day.all_bytes for day in row) / MB:13.0f}  "
            f"{statistics.mean(day.seconds for day in row):13.2f}  "
            f"{statistics.mean(day.cpu_seconds for day in row):17.2f}"
        )
    growth = days[-1].own_bytes / rows[0][-1].own_bytes
    peak = max(max(day.own_bytes, day.all_bytes) for day in days)
    print(f"Peak {peak / MB:.0f} MB; the program's is {growth:.2f} times that of the first row")
    return 0 if peak < LIMIT_BYTES and growth <= FLAT_RATIO else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
