"""Limits hold with isolation and without it."""

import signal
import subprocess
import sys
import uuid

import pytest

from solver_dagster.core.config.checks import SandboxSettings
from solver_dagster.core.sandbox import MIB, Sandbox
from tests.processes import eventually, marked


@pytest.fixture(params=[True, False], ids=["isolated", "not_isolated"])
def sandbox(request):
    return Sandbox(SandboxSettings(enabled=request.param))


@pytest.fixture
def sleeper():
    """A command that no other process on the machine has."""
    return f"sleep 100.{uuid.uuid4().int % 10**15}"


def sleepers(sleeper):
    return [each for each in marked(sleeper.split()[1]) if each.info["cmdline"][0] == "sleep"]


def test_the_environment_is_empty(shell, monkeypatch):
    monkeypatch.setenv("SONAR_TOKEN", "secret")
    names = {line.partition("=")[0] for line in shell("env").stdout.splitlines()}
    ours = {"PATH", "LANG", "PYTHONDONTWRITEBYTECODE", "PYTHONNOUSERSITE", "GIT_OPTIONAL_LOCKS"}
    assert names - {"PWD", "SHLVL", "_"} == ours


def test_a_signal_is_reported_without_remarks_from_the_supervisor(shell):
    finished = shell("kill -ABRT $$")
    assert (finished.signal, finished.stderr, finished.limit) == (signal.SIGABRT, "", None)
    assert finished.ending == "was ended by signal 6"


def test_cpu_time_covers_what_a_child_measured_of_itself(shell):
    spin = "import time\nwhile time.process_time() < 0.2: pass"
    assert shell(f'python3 -c "{spin}"; true').cpu_seconds >= 0.2


def test_the_cpu_limit_is_shared_by_all_processes(shell):
    spin = "import time\nwhile time.process_time() < 0.15: pass"
    finished = shell(f'for i in 1 2 3 4; do python3 -c "{spin}" & done; wait', cpu_seconds=0.4)
    assert finished.limit == "cpu"


def test_an_endless_loop_is_stopped(shell):
    finished = shell("while :; do :; done", cpu_seconds=0.1)
    assert (finished.limit, finished.ending) == ("cpu", "went over its CPU time limit")


def test_a_sleeper_is_stopped_even_with_its_output_closed(shell, sleeper):
    finished = shell(f"exec >&- 2>&-; trap '' TERM; {sleeper} & {sleeper}", wall_seconds=0.3)
    assert finished.limit == "wall"
    assert eventually(lambda: not sleepers(sleeper))


def test_what_a_program_leaves_running_ends_with_it(shell, sleeper):
    finished = shell(f"{sleeper} & echo done")
    assert (finished.succeeded, finished.stdout) == (True, "done\n")
    assert eventually(lambda: not sleepers(sleeper))


def test_the_memory_limit_is_shared_by_all_processes(shell):
    hold = "import time; held = b'x' * (40 << 20); time.sleep(100)"
    finished = shell(f'for i in 1 2 3; do python3 -c "{hold}" & done; wait', memory_bytes=100 * MIB)
    assert finished.limit == "memory"
    assert finished.peak_memory_bytes > 100 * MIB


def test_an_allocation_that_is_refused_counts_as_the_memory_limit(shell):
    assert shell("python3 -c 'bytes(8 << 30)'", memory_bytes=100 * MIB).limit == "memory"


def test_neither_untouched_memory_nor_the_products_own_is_counted(shell):
    _held_by_the_product = b"x" * (80 * MIB)
    assert shell("python3 -c 'bytes(500 << 20)'", memory_bytes=60 * MIB).succeeded


def test_a_flood_of_output_is_cut_at_the_limit(shell):
    finished = shell("yes", output_bytes=1000)
    assert (finished.limit, finished.stdout) == ("output", "y\n" * 500)
    assert shell("printf 1234", output_bytes=4).succeeded


def test_too_many_processes_are_stopped(shell, sleeper):
    assert shell(f"for i in $(seq 16); do {sleeper} & done; wait", processes=8).limit == "processes"
    assert eventually(lambda: not sleepers(sleeper))


def test_threads_count_as_processes(shell):
    start = "from threading import *\nfor _ in range(16): Thread(target=Event().wait).start()"
    assert shell(f'python3 -c "{start}"', processes=8).limit == "processes"


def test_one_file_cannot_grow_past_its_limit(shell, scratch):
    assert shell("head -c 3000000 /dev/zero >big", file_bytes=MIB).limit == "disk"
    assert (scratch / "big").stat().st_size == MIB


@pytest.mark.parametrize("write", ["head -c 500000 /dev/urandom", ":"], ids=["large", "empty"])
def test_many_files_cannot_fill_the_disk(shell, write):
    assert shell(f"for i in $(seq 400); do {write} >$i; done", disk_bytes=MIB).limit == "disk"


def test_files_that_were_there_before_do_not_count(shell, scratch):
    (scratch / "ledger.csv").write_bytes(b"x" * 2 * MIB)
    assert shell("wc -c ledger.csv >size", disk_bytes=MIB).succeeded


def test_the_stack_is_as_large_as_asked(shell):
    assert shell("ulimit -s", stack_bytes=4 * MIB).stdout == "4096\n"


def test_nothing_outlives_a_product_that_is_killed(sandbox, scratch, sleeper):
    program = (
        "from pathlib import Path\n"
        "from solver_dagster.core.config.checks import SandboxSettings\n"
        "from solver_dagster.core.sandbox import Limits, Sandbox\n"
        f"sandbox = Sandbox(SandboxSettings(enabled={sandbox.enabled}))\n"
        f"sandbox.shell('{sleeper} & {sleeper}', scratch=Path.cwd(), limits=Limits())"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=scratch) as product:
        started = eventually(lambda: len(sleepers(sleeper)) == 2)
        product.kill()
    assert started
    assert eventually(lambda: not marked(sleeper.split()[1]))
