"""What `solver up` costs while nothing is due, and how soon it starts what becomes due."""

import argparse
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import tomlkit

from solver_dagster.defs.ownership import databases, home
from tests.agents.routines.office import DUTY
from tests.daemon import solver_up, wait_until
from tests.world import days_ago, make_world

MOST_MEGABYTES, MOST_PERCENT, MOST_SECONDS = 350, 3, 60
SETTLING_SECONDS = 40


def cpu_seconds(processes):
    """With their ended children, such as git."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def history_bytes(world):
    total = 0
    for path in databases(home(world.workspace)):
        with closing(sqlite3.connect(path)) as database:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            total += database.execute(query).fetchone()[0]
    return total


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.idle_cost")
    parser.add_argument("--seconds", type=int, default=300)
    seconds = parser.parse_args().seconds
    with TemporaryDirectory() as folder, make_world(Path(folder)) as world:
        world.configure(schedule={"start": days_ago(0), "sensor_seconds": 30})
        world.run(0)
        with solver_up(world.root, world.env) as daemon:
            time.sleep(SETTLING_SECONDS)
            up = psutil.Process(daemon.process.pid)
            processes = [up, *up.children(recursive=True)]
            before, stored = cpu_seconds(processes), history_bytes(world)
            time.sleep(seconds)
            percent = 100 * (cpu_seconds(processes) - before) / seconds
            hourly = (history_bytes(world) - stored) * 3600 / seconds / 1e6
            memory = [process.memory_full_info() for process in processes]

            asked, added = len(world.gemini.asked), time.monotonic()
            world.gemini.responder = lambda _: "Nothing to do."
            (world.root / "departments" / DUTY["department"]).mkdir(parents=True)
            (world.root / "duties").mkdir()
            (world.root / "duties" / "new.toml").write_text(tomlkit.dumps(DUTY))
            wait_until(lambda: len(world.gemini.asked) > asked)
            delay = time.monotonic() - added
    megabytes = sum(each.pss for each in memory) / 1e6
    resident = sum(each.rss for each in memory) / 1e6
    print(
        f"{len(processes)} processes, {megabytes:.0f} MB proportional, {resident:.0f} MB resident"
    )
    print(
        f"{percent:.1f}% of a core over {seconds} s; a new duty asked its model after {delay:.0f} s"
    )
    print(f"Ticks take {hourly:.1f} MB an hour, until those of an hour ago are pruned")
    return megabytes <= MOST_MEGABYTES and percent <= MOST_PERCENT and delay <= MOST_SECONDS


if __name__ == "__main__":
    sys.exit(not main())
