"""Workers that are as far apart as one host allows."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.requirements import require_tool


@dataclass
class Machine:
    root: Path
    process: subprocess.Popen
    log: Path

    def is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        return "The worker is ready" in self.log.read_text()

    def interrupt(self):
        """The worker's exit status after Ctrl-C."""
        family = psutil.Process(self.process.pid).children(recursive=True)
        worker = next(each for each in family if each.cmdline()[:1] == [sys.executable])
        worker.send_signal(signal.SIGINT)
        return self.process.wait(timeout=120)

    def cut_the_power(self):
        """SIGKILL for every process on it."""
        self.process.kill()
        self.process.wait()


@contextmanager
def worker_machine(world, name):
    """It has a copy of the world's two files, and sees no other folder or process of the test."""
    others = world.root.parent
    root, log = others / name, others / f"{name}.log"
    root.mkdir()
    for file in ("solver.toml", "dagster.yaml"):
        shutil.copy(world.root / file, root)
    apart = [
        # Inside bubblewrap's own, partly covered /proc, the product's sandbox could not start.
        *("unshare", "--map-current-user", "--pid", "--mount-proc", "--kill-child"),
        *(require_tool("bwrap"), "--dev-bind", "/", "/", "--tmpfs", others, "--bind", root, root),
    ]
    with log.open("w") as file:
        process = subprocess.Popen(
            [*apart, sys.executable, "-m", "solver_dagster", "worker"],
            cwd=root,
            env=os.environ | world.env,
            stdout=file,
            stderr=file,
        )
    machine = Machine(root, process, log)
    try:
        yield machine
    finally:
        machine.cut_the_power()
        print(log.read_text()[-5000:])
