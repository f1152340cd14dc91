"""From a save to its verdict under `solver judge --watch`, beside a cold `solver judge`.

Run it from the checkout with `.venv/bin/python -m benchmarks.watch_speed`. Each solution is right,
so each verdict takes the whole exam. It exits with status 1 unless the median is under a second
and at most half of the cold one.
"""

import json
import os
import signal
import statistics
import sys
import time
from pathlib import Path
from subprocess import DEVNULL, Popen
from tempfile import TemporaryDirectory

import psutil

from solver_dagster.days.solving.exams import new_seed
from solver_dagster.problems import samples
from tests.cli_runner import start_solver

SAVES = 3
TARGET_SECONDS, TARGET_RATIO = 1, 0.5

Cost = tuple[float, float]
"""Seconds on the clock, and CPU seconds of the program and all that it started."""


def until_verdict(child: Popen[str], since: float) -> Cost:
    verdict = json.loads(child.stdout.readline())
    assert verdict["verdict"] == "accepted" and verdict["seed"] is not None, verdict
    return time.perf_counter() - since, cpu_seconds(child)


def cpu_seconds(child: Popen[str]) -> float:
    return sum(psutil.Process(child.pid).cpu_times()[:4])


def measure(name: str, file: Path) -> tuple[Cost, list[Cost]]:
    problem = samples.path(name)
    command = "judge", problem, file, "--exam", problem.with_name("exam.py"), "--json"
    command += "--seed", str(new_seed())  # So that the cold command finds no inputs that were kept.
    file.write_text(samples.solution(name))
    started, saves = time.perf_counter(), []
    with start_solver(*command, stderr=DEVNULL) as child:
        cold = until_verdict(child, started)
    with start_solver(*command, "--watch", stderr=DEVNULL) as child:
        until_verdict(child, started)
        for number in range(SAVES):
            time.sleep(0.3)  # A person saves while it waits.
            cpu_before, started = cpu_seconds(child), time.perf_counter()
            file.write_text(f"// Save {number}\n{samples.solution(name)}")
            seconds, cpu = until_verdict(child, started)
            saves.append((seconds, cpu - cpu_before))
        child.send_signal(signal.SIGINT)
    return cold, saves


def main() -> int:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background shell ignores it.
    with TemporaryDirectory(prefix="benchmark-") as folder:
        file, names = Path(folder, "solution.rs"), samples.names()
        measure(names[0], file)  # The judge's driver is built once for each toolchain.
        results = [measure(name, file) for name in names]
    colds, saves = [cold for cold, _ in results], [save for _, each in results for save in each]
    cold, watch = ([*map(statistics.median, zip(*costs, strict=True))] for costs in (colds, saves))
    print(f"Load average {os.getloadavg()[0]:.1f}; medians of {len(names)} problems")
    print("  cold  watch  ratio")
    for unit, before, after in zip(("seconds", "CPU seconds"), cold, watch, strict=True):
        print(f"{before:6.2f} {after:6.2f} {after / before:6.2f}  {unit}")
    return 0 if watch[0] < TARGET_SECONDS and watch[0] <= TARGET_RATIO * cold[0] else 1


if __name__ == "__main__":
    sys.exit(main())
