"""Watching a real `solver backfill`, in a process of its own, day by day."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.world import World, days_ago

MB = 1_000_000
_SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Day:
    """The first day of a backfill includes the start of the program."""

    seconds: float
    cpu_seconds: float
    """Of the program and all that it started."""
    own_bytes: int
    """The most that the program itself has held so far."""
    all_bytes: int
    """The most that it, the compilers, the exam and git were seen to hold together on this day."""


def backfill(world: World, first_ago: int, count: int, *, sample_memory: bool) -> list[Day]:
    """Sampling takes a few percent of a core, so it is left out where only time matters."""
    span = "--from", days_ago(first_ago), "--to", days_ago(first_ago - count + 1)
    days, samples, ended = [], [], threading.Event()
    before, cpu_before = time.perf_counter(), 0.0
    with world.start("backfill", *span, "--json", stderr=None) as child:
        program = psutil.Process(child.pid)
        if sample_memory:
            threading.Thread(target=_sample, args=(program, samples, ended), daemon=True).start()
        for line in child.stdout:
            now, cpu = time.perf_counter(), sum(program.cpu_times()[:4])
            record = json.loads(line)
            assert (record["outcome"], record["attempts"]) == ("published", 1), record
            days.append(
                Day(now - before, cpu - cpu_before, _peak(program), max(samples, default=0))
            )
            before, cpu_before = now, cpu
            samples.clear()
        ended.set()
    assert (child.returncode, len(days)) == (0, count)
    return days


def _peak(program: psutil.Process) -> int:
    status = Path(f"/proc/{program.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def _sample(program: psutil.Process, samples: list[int], ended: threading.Event) -> None:
    """Pages that processes share count once for each, so the sum errs on the high side."""
    while not ended.wait(_SAMPLE_SECONDS):
        with suppress(psutil.Error):
            total = program.memory_info().rss
            for child in program.children(recursive=True):
                with suppress(psutil.Error):
                    # Until it starts its own program, a child is shown with its parent's memory.
                    if child.cmdline() != program.cmdline():
                        total += child.memory_info().rss
            samples.append(total)
